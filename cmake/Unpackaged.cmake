# Not every system packages stb and meshoptimizer as libraries. There they are compiled into Marrow.

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()
include(FetchContent)

# Sets `folder` to the downloaded source.
function(marrow_fetch name repository commit)
  if(NOT MARROW_FETCH_MISSING)
    message(FATAL_ERROR "Cannot find ${name}. Run `scripts/setup.sh build` to install it, or have "
                        "its source downloaded: -DMARROW_FETCH_MISSING=ON.")
  endif()
  message(NOTICE "Building ${name} from ${repository}, since no package has it")
  FetchContent_Declare(${name} URL ${repository}/archive/${commit}.tar.gz SOURCE_SUBDIR no-cmake)
  FetchContent_MakeAvailable(${name})
  set(folder ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

macro(marrow_compile_in include_folder)
  target_include_directories(marrow_internal SYSTEM INTERFACE ${include_folder})
  list(APPEND marrow_dependency_sources ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -w)
endmacro()

marrow_find(stb stb_image.h FOLDERS stb)
if(NOT found)
  set(folder ${MARROW_stb_INCLUDE_DIR})
  if(NOT folder)
    marrow_fetch(stb https://github.com/nothings/stb 31c1ad37456438565541f4919958214b6e762fb4)
  endif()
  file(CONFIGURE OUTPUT stb.c CONTENT [[
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>
]])
  marrow_compile_in(${folder} ${PROJECT_BINARY_DIR}/stb.c)
endif()

marrow_find(meshoptimizer meshoptimizer.h)
if(NOT found)
  marrow_fetch(meshoptimizer https://github.com/zeux/meshoptimizer
               e62c41e47cfdaf014c1e2a98dfeb571dd60c271f) # 0.18
  file(GLOB sources ${folder}/src/*.cpp)
  marrow_compile_in(${folder}/src ${sources})
endif()
