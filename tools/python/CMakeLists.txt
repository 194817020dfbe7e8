# Builds an importable package in <build>/python/redjit.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

set(package ${PROJECT_BINARY_DIR}/python/redjit)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
file(GLOB sources CONFIGURE_DEPENDS core/*.c core/*.h)
file(GLOB modules CONFIGURE_DEPENDS redjit/*.py redjit/*.pyi redjit/py.typed)

Python_add_library(redjit_python MODULE WITH_SOABI ${sources})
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

# A copy of LLVM has to carry its notice. Debian's refers to the Apache licence in a second file.
if(REDJIT_STATIC_LLVM)
  redjit_ask_llvm(llvm_version --version)
  string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
  set(REDJIT_LLVM_LICENSES
      /usr/share/doc/llvm-${llvm_major}-dev/copyright /usr/share/common-licenses/Apache-2.0
      CACHE STRING "The files with LLVM's licence notice, for the wheel")
  install(FILES ${REDJIT_LLVM_LICENSES} DESTINATION redjit/licenses/llvm
          COMPONENT python EXCLUDE_FROM_ALL)
endif()
