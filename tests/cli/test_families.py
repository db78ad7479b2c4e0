"""Several sizes or specs in one tuning."""

from conftest import array, expected

# Way 0 is quick at small sizes, way 1 at large ones, and way 2 is quickest but wrong at large ones.
SOURCE = """
kernel void work(int turns, int error, global uint* out) {
  uint x = 3;
  for (int k = 0; k < turns; ++k) x = x * x + k;
  out[get_global_id(0)] = get_global_id(0) + error + (x == 1 && turns < 0 + (int)out[0] - 1000);
}
"""


def write_family(hnstune, sizes):
    arguments = [
        {"Name": "turns", "Type": "int", "FillValue": "100 * [400 * (n > 20), 400 * (n < 20), 0][WAY] + 1000"},
        {"Name": "error", "Type": "int", "FillValue": "int(WAY == 2 and n > 10)"},
        array("out", "uint"),
    ]
    return hnstune.write_own_spec(
        SOURCE,
        {"WAY": [0, 1, 2]},
        KernelName="work",
        LocalSize=1,
        Sizes=[{"n": n} for n in sizes],
        Arguments=arguments,
        ReferenceArguments=[expected("out", "i")],
    )
