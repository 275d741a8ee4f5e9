"""The colours and number formats that the figures share."""

EXCITATORY, INHIBITORY, GREY = "#d1495b", "#00798c", "#b0b0b0"
SIGNS = {"excitatory": EXCITATORY, "inhibitory": INHIBITORY, "unknown": GREY}
BLUE, AMBER, INK = "#30638e", "#edae49", "#55606e"

SHORT_NUMBER = "format(datum.value, abs(datum.value) < 1 ? '~g' : '~s')"
"""An axis's labels: 2,000 as 2k, but 0.8 as it is and not as 800m."""
