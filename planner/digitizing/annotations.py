"""Detection of lettering, scale bars and border lines that the classifier mistakes for terrain symbols."""

import numpy as np
from scipy import ndimage

from planner.digitizing.pixels import FeatureArray
from planner.digitizing.vectorization import compute_depths, label_components
from planner.model.base import BoolArray, IndexArray

_MAX_RADIUS_BLOCKS = 9  # a component with a larger inscribed circle is terrain
_LINE_RADIUS_BLOCKS = 2.5  # a component with a smaller inscribed circle follows a coast, a road or a frame
_MIN_STRIP_ASPECT = 1.8  # the width of a line of text over its height
_MIN_TINT_CONTRAST = 0.03  # the distance in opponent colour space at which two backgrounds differ
_MAX_TINT_ERROR = 0.75  # a component's distance from its terrain's colour, over that of its surroundings
_MAX_HEX_ERROR_RATIO = 0.35  # a hex's distance from another terrain's colour, over that from its own
_MIN_MATCHING_NEIGHBOURS = 2


def find_annotations(labels: IndexArray, known_labels: IndexArray, colours: FeatureArray) -> BoolArray:
    """Return the blocks of the narrow components of `labels` that are probably not terrain.

    A component that contains a training sample (`known_labels` >= 0) is terrain. If its terrain has a background
    colour distinct from the surroundings, the component is terrain only if it has that colour. Otherwise, as in
    line art, it is terrain unless it has the shape of a line or of a horizontal strip of text.
    """
    components = label_components(labels)
    depths = compute_depths(components)
    radii = np.asarray(ndimage.maximum(depths, components, np.arange(components.max() + 1)))
    is_narrow = radii <= _MAX_RADIUS_BLOCKS
    is_narrow[components[known_labels >= 0]] = False
    nearest_wide = ndimage.distance_transform_edt(is_narrow[components], return_distances=False, return_indices=True)
    # The median filter removes the blend of colours at the borders.
    surroundings = ndimage.median_filter(colours, (5, 5, 1))[*nearest_wide]
    is_annotation = np.zeros_like(is_narrow)
    boxes = ndimage.find_objects(components + 1)
    for component in np.flatnonzero(is_narrow):
        mask = components == component
        sample_colours = colours[known_labels == labels[mask][0]]
        if not len(sample_colours):
            continue
        terrain_colour = np.median(sample_colours, axis=0)
        contrast = np.linalg.norm(np.median(surroundings[mask], axis=0) - terrain_colour)
        if contrast >= _MIN_TINT_CONTRAST:
            error = np.median(np.linalg.norm(colours[mask] - terrain_colour, axis=1))
            is_annotation[component] = error > _MAX_TINT_ERROR * contrast
        else:
            height, width = mask[boxes[component]].shape
            is_strip = height <= 2 * _MAX_RADIUS_BLOCKS and width >= _MIN_STRIP_ASPECT * height
            is_annotation[component] = is_strip or radii[component] < _LINE_RADIUS_BLOCKS
    return np.asarray(is_annotation[components])


def relabel_lettered_hexes(
    labels: IndexArray, known_labels: IndexArray, colours: FeatureArray, neighbours: IndexArray
) -> IndexArray:
    """Give a hex the label of a neighbour if it has that terrain's background colour and clearly not its own.

    Lettering covers too little of a hex to change its median colour. `neighbours` has a row of indexes per hex.
    """
    terrain_colours = np.full((labels.max() + 1, colours.shape[1]), np.inf)
    for label in np.unique(known_labels[known_labels >= 0]):
        terrain_colours[label] = np.median(colours[known_labels == label], axis=0)
    errors = np.linalg.norm(colours[:, None] - terrain_colours, axis=-1)
    nearest_labels = errors.argmin(1)
    own_errors = errors[np.arange(len(labels)), labels]
    is_lettered = (own_errors >= _MIN_TINT_CONTRAST) & (errors.min(1) < _MAX_HEX_ERROR_RATIO * own_errors)
    is_adjacent = (labels[neighbours] == nearest_labels[:, None]).sum(1) >= _MIN_MATCHING_NEIGHBOURS
    return np.where(is_lettered & is_adjacent & (known_labels < 0), nearest_labels, labels)
