# Finds the libraries and lists them in `marrow_libraries`. Several have neither a pkg-config nor a
# CMake file, so each is found by a header and a library name.

set(marrow_libraries "")
set(marrow_dependency_sources "")

# marrow_require(<library> <header> [FOLDERS <subfolders of include/>] [OPTION <what turns it off>])
function(marrow_require library header)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" OPTION FOLDERS)
  find_path(MARROW_${library}_INCLUDE_DIR ${header} PATH_SUFFIXES ${arg_FOLDERS})
  find_library(MARROW_${library}_LIBRARY ${library})
  if(NOT MARROW_${library}_INCLUDE_DIR OR NOT MARROW_${library}_LIBRARY)
    set(way_out "Run `scripts/setup.sh build` to install it")
    if(arg_OPTION)
      string(APPEND way_out ", or do without it: -D${arg_OPTION}=OFF")
    endif()
    message(FATAL_ERROR "Cannot find lib${library} with its header ${header}. ${way_out}.")
  endif()
  target_include_directories(marrow_internal SYSTEM INTERFACE ${MARROW_${library}_INCLUDE_DIR})
  set(marrow_libraries ${marrow_libraries} ${MARROW_${library}_LIBRARY} PARENT_SCOPE)
endfunction()

macro(marrow_optional feature library header)
  if(MARROW_WITH_${feature})
    marrow_require(${library} ${header} OPTION MARROW_WITH_${feature})
    target_compile_definitions(marrow_internal INTERFACE MARROW_HAVE_${feature})
  endif()
endmacro()

# First, because Draco exports stbi_* symbols of its own.
marrow_require(stb stb_image.h FOLDERS stb)
marrow_require(json-c json-c/json.h)
marrow_require(z zlib.h)
marrow_require(png png.h)
marrow_require(meshoptimizer meshoptimizer.h)
marrow_require(amd amd.h FOLDERS suitesparse)

marrow_optional(ASSIMP assimp assimp/cimport.h)
marrow_optional(DRACO draco draco/compression/decode.h)
marrow_optional(GIF gif gif_lib.h)
marrow_optional(WEBP webp webp/decode.h)

# Named, so that a C program can link the static library.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+$")
list(APPEND marrow_libraries ${cxx_runtime} pthread m)
