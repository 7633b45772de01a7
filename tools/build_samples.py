"""Writes the sample campaigns to maps/: python -m tools.build_samples"""

from planner.bundled import SAMPLES_DIRECTORY
from planner.io.campaign_file import encode_campaign
from planner.io.disk import write_bytes
from tools.samples import hex_realm, polygon_realm

SAMPLES = {"aldermarch.overland": hex_realm.build_campaign, "sennet-coast.overland": polygon_realm.build_campaign}

if __name__ == "__main__":
    for name, build_campaign in SAMPLES.items():
        # save_campaign could leave a backup in maps/, which would be listed as a sample.
        write_bytes(SAMPLES_DIRECTORY / name, encode_campaign(build_campaign()))
