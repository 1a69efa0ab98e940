# What `pip install .` puts inside the Python package: bin/marrow and lib/.

# A wheel cannot hold links, so the library has one name.
set_property(TARGET marrow_shared PROPERTY VERSION)
set_property(TARGET marrow_shared PROPERTY SOVERSION)
install(TARGETS marrow marrow_shared)

# OpenBLAS is loaded by name, so auditwheel would not know to bring it.
if(NOT APPLE)
  file(REAL_PATH ${MARROW_openblas_LIBRARY} openblas_file)
  install(PROGRAMS ${openblas_file} TYPE LIB RENAME ${openblas})
  set_property(TARGET marrow marrow_shared APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
endif()
