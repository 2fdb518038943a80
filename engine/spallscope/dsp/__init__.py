"""Signal processing: arrays in, arrays out."""

import numpy as np

# Until it has freed a block this large, glibc hands an FFT's working memory back to the system after every call, and
# faulting it in again takes a fifth of a diagnosis. The block is never touched, so it costs nothing anywhere.
np.empty(24 << 20, np.uint8)
