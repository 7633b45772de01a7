"""Sends pages to a printer."""

from PySide6.QtPrintSupport import QAbstractPrintDialog, QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from planner.errors import InvalidInputError
from planner.render.paper.pages import PageLayout


def print_pages(pages: PageLayout, parent: QWidget) -> bool:
    """Show the print dialog and print the chosen pages. Return False if the GM cancels."""
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(pages.title)
    printer.setPageSize(pages.paper)
    printer.setFullPage(True)  # the pages have margins of their own
    dialog = QPrintDialog(printer, parent)
    dialog.setMinMax(1, len(pages))
    dialog.setOption(QAbstractPrintDialog.PrintDialogOption.PrintPageRange)
    is_accepted = dialog.exec()
    dialog.deleteLater()
    if not is_accepted:
        return False
    ranges = printer.pageRanges()
    page_indices = [index for index in range(len(pages)) if ranges.isEmpty() or ranges.contains(index + 1)]
    if not page_indices:
        raise InvalidInputError(f"There are only {len(pages)} pages. Choose some of those.")
    pages.print_pages(
        printer, page_indices[::-1] if printer.pageOrder() == QPrinter.PageOrder.LastPageFirst else page_indices
    )
    if printer.printerState() == QPrinter.PrinterState.Error:
        raise InvalidInputError("The printer did not take the pages. Check it, or save a PDF and print that.")
    return True
