"""Turns the macros of a captured Xgemm into parameters, as you could in an editor: widen.py SPEC"""

import json
import sys
from pathlib import Path

VALUES = {
    "MWG": [32, 64, 128],  # The tile of one work-group,
    "NWG": [32, 64, 128],
    "KWG": [8, 16, 32],
    "MDIMC": [8, 16, 32],  # the work-group,
    "NDIMC": [8, 16, 32],
    "MDIMA": [8, 16, 32],  # its shapes while it loads A and B,
    "NDIMB": [8, 16, 32],
    "KWI": [2, 4, 8],  # the unrolling,
    "VWM": [2, 4, 8],  # the vector widths,
    "VWN": [2, 4, 8],
    "STRM": [0, 1],  # strided access,
    "STRN": [0, 1],
    "SA": [0, 1],  # and tiles in local memory.
    "SB": [0, 1],
}
CONDITIONS = [
    "MWG % (MDIMC * VWM) == 0 and MWG % (MDIMA * VWM) == 0",
    "NWG % (NDIMC * VWN) == 0 and NWG % (NDIMB * VWN) == 0",
    "KWG % KWI == 0 and KWG * MDIMA % (MDIMC * NDIMC) == 0 and KWG * NDIMB % (MDIMC * NDIMC) == 0",
    "4 * KWG * (SA * MWG + SB * NWG) <= CL_DEVICE_LOCAL_MEM_SIZE",
    "SA == SB",
    "MWG * NWG <= 128 * MDIMC * NDIMC",  # More sums than this do not fit an item's registers.
]

path = Path(sys.argv[1])
spec = json.loads(path.read_text())
for parameter in spec["ConfigurationSpace"]["TuningParameters"]:
    parameter["Values"] = sorted({*parameter["Values"], *VALUES.get(parameter["Name"], [])})
spec["ConfigurationSpace"]["Conditions"] = CONDITIONS
# A record has the launch's numbers, and not the rule by which the library works them out.
spec["KernelSpecification"]["GlobalSize"] = ["kSizeM / MWG * MDIMC", "kSizeN / NWG * NDIMC"]
path.write_text(json.dumps(spec, indent=2))
