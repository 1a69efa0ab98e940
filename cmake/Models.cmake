# Embeds models/*.safetensors: the assembler includes each file, and a table names them.

file(GLOB model_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.safetensors)
set(model_definitions "")
set(model_entries "")
foreach(file ${model_files})
  get_filename_component(kind ${file} NAME_WE)
  string(APPEND model_definitions "MARROW_EMBED(${kind}, \"${file}\");\n")
  string(APPEND model_entries "{\"${kind}\", marrow_${kind}_start, marrow_${kind}_end}, ")
endforeach()

set(marrow_model_source ${PROJECT_BINARY_DIR}/builtin_models.c)
configure_file(${CMAKE_CURRENT_LIST_DIR}/builtin_models.c.in ${marrow_model_source} @ONLY)
set_source_files_properties(${marrow_model_source} PROPERTIES OBJECT_DEPENDS "${model_files}")
