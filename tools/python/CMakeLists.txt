# Builds an importable package in <build>/python/redjit.
set(package ${PROJECT_BINARY_DIR}/python/redjit)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
file(GLOB sources CONFIGURE_DEPENDS core/*.c core/*.h)
file(GLOB modules CONFIGURE_DEPENDS redjit/*.py redjit/*.pyi redjit/py.typed)

# One build serves every CPython from 3.11, but for the free-threaded ones, which have no stable ABI.
execute_process(COMMAND ${Python_EXECUTABLE} -c
                        "import sysconfig; print(sysconfig.get_config_var('Py_GIL_DISABLED') or 0)"
                OUTPUT_VARIABLE is_free_threaded OUTPUT_STRIP_TRAILING_WHITESPACE)
if(is_free_threaded)
  Python_add_library(redjit_python MODULE WITH_SOABI ${sources})
else()
  Python_add_library(redjit_python MODULE ${sources})
  target_compile_definitions(redjit_python PRIVATE Py_LIMITED_API=0x030b0000)
  set_target_properties(redjit_python PROPERTIES SUFFIX .abi3.so)
endif()
target_link_libraries(redjit_python PRIVATE ${layers} Python::NumPy)
# Python's and NumPy's C APIs keep functions in void pointers, which ISO C forbids.
target_compile_options(redjit_python PRIVATE -Wno-pedantic)
target_link_options(redjit_python PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed
                    LINKER:--gc-sections LINKER:-z,nodelete)
set_target_properties(redjit_python PROPERTIES
                      OUTPUT_NAME _core
                      LIBRARY_OUTPUT_DIRECTORY ${package}
                      LINK_DEPENDS ${exports}
                      INSTALL_RPATH "")

add_custom_target(redjit_python_modules
                  COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
                  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${package})
add_dependencies(redjit_python redjit_python_modules)

install(TARGETS redjit_python DESTINATION redjit COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${modules} DESTINATION redjit COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses DESTINATION redjit
        COMPONENT python EXCLUDE_FROM_ALL)
