# These link exported kernels, so they need more than the programs of ../CMakeLists.txt.
add_library(export_support STATIC library.c requests.c)
target_link_libraries(export_support PUBLIC redjit_test_support)

foreach(name IN ITEMS host parallel)
  add_executable(export_${name} ${name}.c)
  target_link_libraries(export_${name} PRIVATE export_support ${CMAKE_DL_LIBS})
  add_test(NAME export_${name} COMMAND export_${name})
endforeach()

set(runner ${CMAKE_CURRENT_BINARY_DIR}/arm_runner)
add_custom_command(
  OUTPUT ${runner}
  COMMAND aarch64-linux-gnu-gcc -std=c11 -O2 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
          -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/runner.c -o ${runner}
  DEPENDS runner.c job.h
  VERBATIM)
add_executable(export_arm arm.c emulator.c ${runner})
target_compile_definitions(export_arm PRIVATE ARM_RUNNER="${runner}")
target_link_libraries(export_arm PRIVATE export_support)
add_test(NAME export_arm COMMAND export_arm)

# The script arm_jit builds this for AArch64, and runs it.
add_executable(export_arm_jit arm_jit.c)
target_link_libraries(export_arm_jit PRIVATE export_support)
