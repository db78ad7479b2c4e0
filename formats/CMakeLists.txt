hnstune_library(formats
  bit_columns.cpp bit_matrix.cpp bvecs.cpp dense_matrix.cpp lines.cpp matrix_brackets.cpp matrix_field.cpp
  matrix_file.cpp matrix_frame.cpp matrix_layout.cpp matrix_text.cpp matrix_titles.cpp
  npy.cpp npz.cpp packing.cpp row_collector.cpp scipy_matrix.cpp sparse_matrix.cpp
  table.cpp text_cells.cpp text_layout.cpp vector_array.cpp vector_file.cpp vector_matrix.cpp vector_text.cpp)
target_link_libraries(hnstune_formats PUBLIC hnstune_core PRIVATE PkgConfig::zip ZLIB::ZLIB)
