hnstune_library(db catalog.cpp database.cpp export.cpp import.cpp journal.cpp schema.cpp sqlite.cpp t4.cpp)
hnstune_embed(hnstune_db merge.sql schema_1.sql)
target_sources(hnstune_db PRIVATE size_tree.cpp winners.cpp)
target_link_libraries(hnstune_db PUBLIC hnstune_core PRIVATE SQLite::SQLite3)
