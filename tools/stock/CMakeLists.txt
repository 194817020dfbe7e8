# The stock kernels, as a static library that the runtime links. Without them it has only an empty
# list of shelves.
set(cpus x86-64-v3 x86-64-v4)
set(dtypes f32 f64 i64 i32 u8 bool)
if(NOT REDJIT_STOCK OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(cpus)
else()
  add_executable(make-stock main.c)
  target_link_libraries(make-stock PRIVATE redjit_shape_layer redjit_jit_layer)
  set_target_properties(make-stock PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

set(sources ${CMAKE_CURRENT_BINARY_DIR}/shelves.c)
set(declarations "")
set(addresses "")
foreach(cpu IN LISTS cpus)
  foreach(dtype IN LISTS dtypes)
    string(MAKE_C_IDENTIFIER rj_stock_${cpu}_${dtype} shelf)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${shelf})
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${folder}/shelf.c ${folder}/kernels.o
                       COMMAND rm -f *.o
                       COMMAND make-stock ${cpu} ${dtype} ${shelf}
                       COMMAND ${CMAKE_LINKER} -r -o kernels.o rj_*.o
                       DEPENDS make-stock
                       WORKING_DIRECTORY ${folder}
                       COMMENT "Generating the stock kernels for ${dtype} on ${cpu}")
    list(APPEND sources ${folder}/shelf.c ${folder}/kernels.o)
    string(APPEND declarations "extern const rj_stock_shelf ${shelf};\n")
    string(APPEND addresses "&${shelf}, ")
  endforeach()
endforeach()

file(CONFIGURE OUTPUT shelves.c CONTENT [[
#include "runtime/code/stock.h"
@declarations@
const rj_stock_shelf *const rj_stock_shelves[] = {@addresses@NULL};
]] @ONLY)
add_library(redjit_stock STATIC ${sources})
target_include_directories(redjit_stock PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(redjit_runtime_layer PRIVATE redjit_stock)
