#include "probe/measure.hpp"

namespace hnstune {

void measure_suite(Session& session, Suite suite, Measured& measured) {
  Meter meter(session, measured);
  switch (suite) {
    case Suite::memory: return measure_memory(meter, measured);
    case Suite::peaks: return measure_peaks(meter, measured);
    case Suite::matrix: return measure_matrix(meter, measured);
    case Suite::popcounts: return measure_popcounts(meter, measured);
    case Suite::access: return measure_access(meter, measured);
    case Suite::transfers: return measure_transfers(meter, measured);
    case Suite::units: return;
  }
}

}  // namespace hnstune
