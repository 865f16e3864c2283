"""How large an import may be. Each limit is far above real use, and a refusal names it."""

LONGEST_RECORD = 64 * 2**20
RECORD_TOO_LONG = f"the record is longer than {LONGEST_RECORD >> 20} MB"
MOST_STEPS = 5_000
MOST_COLUMNS = 20_000
DEEPEST_NESTING = 50
# A packed file may unpack to this size, or to this many times its own, whichever is more.
UNPACKED_ALLOWANCE = 256 * 2**20
UNPACKED_RATIO = 200
# A workbook is read into memory whole.
LARGEST_UNPACKED_WORKBOOK = 2**30
