hnstune_library(db
  catalog.cpp database.cpp export.cpp import.cpp journal.cpp schema.cpp size_tree.cpp sqlite.cpp t4.cpp winners.cpp
  standalone/header.cpp standalone/plan.cpp standalone/rule.cpp standalone/tables.cpp)
hnstune_embed(hnstune_db merge.sql schema_1.sql)
foreach(part arithmetic build device enqueue interface lookup question reals recent rules schedule support tables)
  hnstune_embed(hnstune_db standalone/${part}.h)
endforeach()
target_link_libraries(hnstune_db PUBLIC hnstune_core PRIVATE SQLite::SQLite3)
