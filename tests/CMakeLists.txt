find_package(PkgConfig REQUIRED)
pkg_check_modules(test_packages REQUIRED IMPORTED_TARGET cmocka mpfr gmp)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(redjit_test_support STATIC ${support_sources})
target_link_libraries(redjit_test_support
                      PUBLIC redjit_internal PkgConfig::test_packages Threads::Threads m)

# jit/reduce/test_sweep.c becomes the program and the test jit_sweep, and
# jit/normalize/test_sweep.c becomes jit_normalize_sweep.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "(normalize|select)/test_" "test_\\1_" name ${source})
  string(REGEX REPLACE "^([^/]*)/.*test_(.*)\\.c$" "\\1_\\2" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE redjit_test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# support/paths.c puts probes into the branches that the emitters make.
foreach(function IN ITEMS ir_if_begin ir_rare_if_begin ir_retry_end ir_leave_if)
  target_link_options(jit_sweep PRIVATE LINKER:--wrap=${function})
  target_link_options(jit_looks PRIVATE LINKER:--wrap=${function})
endforeach()

add_subdirectory(examples)
add_subdirectory(export)
add_subdirectory(fuzz)
add_subdirectory(plans)
