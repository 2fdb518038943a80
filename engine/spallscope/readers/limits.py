"""What is refused before it can exhaust the memory. Every limit lies well above real use."""

from spallscope.errors import ReadError

MAX_FILE_BYTES = 16 * 2**30
MAX_WORKBOOK_BYTES = 2**30  # unpacked: a workbook is held in memory whole
MAX_VALUES = 1_000_000_000  # over all channels: five of an hour at 51.2 kHz
MAX_CHANNELS = 1024
MAX_NESTING = 32
MAX_VARIABLES = 100_000
MAX_SHEET_BYTES = 32 * 2**20
MAX_LINE_LENGTH = 64 * 2**20


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ReadError(f"it has more than {limit:,} {what}, which is the limit: export a smaller part")
