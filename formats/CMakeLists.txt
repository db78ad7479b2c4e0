hnstune_library(formats bit_matrix.cpp dense_matrix.cpp lines.cpp matrix_file.cpp npy.cpp sparse_matrix.cpp vector_file.cpp)
target_link_libraries(hnstune_formats PUBLIC hnstune_core)
