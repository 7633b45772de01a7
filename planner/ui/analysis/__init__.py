"""The "What if" analyses. Each page's module is imported when the page is first opened."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from planner.ui.actions import Action
from planner.ui.analysis.specs import ANALYSES, AnalysisSpec
from planner.ui.toolbox import ToolSpec
from planner.ui.workspace import Workspace
lazy from planner.ui.analysis.alternatives import AlternativesPage
lazy from planner.ui.analysis.deadline import DeadlinePage
lazy from planner.ui.analysis.forecast import ForecastPage
lazy from planner.ui.analysis.isochrones import IsochronesPage
lazy from planner.ui.analysis.paces import PacesPage
lazy from planner.ui.analysis.page import AnalysisPage
lazy from planner.ui.analysis.pursuit import PursuitPage
lazy from planner.ui.analysis.time_matrix import TimeMatrixPage

_MENU_GROUP = ("Trip", 2)

# The lambdas keep the imports lazy: reading a class name imports its module.
_PAGE_CLASSES: frozendict[str, Callable[[], Callable[[Workspace, AnalysisSpec], AnalysisPage[Any]]]] = frozendict(
    options=lambda: AlternativesPage,
    paces=lambda: PacesPage,
    deadline=lambda: DeadlinePage,
    forecast=lambda: ForecastPage,
    reach=lambda: IsochronesPage,
    pursuit=lambda: PursuitPage,
    times=lambda: TimeMatrixPage,
)


def install(workspace: Workspace) -> None:
    """Register one tool per analysis, and a tool bar button that reopens the last one used."""
    tools, tool_names = workspace.tools, [spec.tool_name for spec in ANALYSES]
    last_tool_name = tool_names[0]

    @cache
    def get_page(spec: AnalysisSpec) -> AnalysisPage[Any]:
        return _PAGE_CLASSES[spec.name]()(workspace, spec)

    def add_tool(spec: AnalysisSpec) -> None:
        get_panel = partial(get_page, spec)
        tools.add(
            ToolSpec(
                spec.tool_name,
                spec.title,
                spec.icon,
                lambda: get_panel().tool,
                spec.hint,
                "",
                get_panel,
                _MENU_GROUP,
            )
        )

    def is_active() -> bool:
        return tools.current in tool_names

    def remember_tool() -> None:
        nonlocal last_tool_name
        if is_active():
            last_tool_name = tools.current

    def reopen_tool() -> None:
        tools.select_tool(last_tool_name)

    tools.changed.connect(remember_tool)
    workspace.actions.add(
        [Action("what_if", _MENU_GROUP, "&What if…", reopen_tool, "W", "source-fork", checked=is_active)]
    )
    for spec in ANALYSES:
        add_tool(spec)
