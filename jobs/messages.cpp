#include "jobs/messages.hpp"

namespace hnstune {

HNSTUNE_DEFINE_JSON(JobProgress, done, operations, seconds, slices, counts, position, examined, lightest, warnings)
HNSTUNE_DEFINE_JSON(JobReply, config, end)
HNSTUNE_DEFINE_JSON(FileName, path, name)

namespace hamming {
HNSTUNE_DEFINE_JSON(Reading, bit_order, encoding, column, id_column)
HNSTUNE_DEFINE_JSON(Job, vectors, queries, reading, metric, top, radius, threshold, ids, format, tuned_bits, stays,
                    output)
}  // namespace hamming

namespace hns {
HNSTUNE_DEFINE_JSON(Job, operation, a, b, format)
}

namespace min_distance {
HNSTUNE_DEFINE_JSON(Form, weighed, labels)
HNSTUNE_DEFINE_JSON(Systematic, length, information, redundancy, form, vectors)
HNSTUNE_DEFINE_JSON(Job, code, rows, first, end, below, enough)
}  // namespace min_distance

namespace weights {
HNSTUNE_DEFINE_JSON(Basis, length, inner, outer)
HNSTUNE_DEFINE_JSON(Job, basis, first, end, tuned_length)
}  // namespace weights

}  // namespace hnstune
