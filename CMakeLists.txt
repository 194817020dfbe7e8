cmake_minimum_required(VERSION 3.25)

file(STRINGS include/redjit_shape.h version_line REGEX "^#define RJ_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(redjit VERSION ${version} LANGUAGES C
        DESCRIPTION "Compiles tensor reductions, normalisations and quantiles for the shapes at hand")

include(CMakeDependentOption)
option(REDJIT_OPENMP "Use OpenMP as the default parallel-for" ON)
option(REDJIT_STATIC_LLVM "Link LLVM statically, with its symbols hidden" OFF)
cmake_dependent_option(REDJIT_STOCK "Generate the commonest kernels, and link them in" ON
                       "NOT CMAKE_CROSSCOMPILING" OFF)
option(REDJIT_TOOLS "Build jit-dump, jit-run and jit-bench" ON)
option(REDJIT_PYTHON "Build the Python package, which needs NumPy 2" OFF)
option(REDJIT_TESTS "Build the tests, which need cmocka and MPFR" OFF)
option(REDJIT_INSTALL "Install the libraries, the headers and the tools" ${PROJECT_IS_TOP_LEVEL})

# Not an option(), which would change the default for a parent project's own libraries.
if(NOT DEFINED BUILD_SHARED_LIBS)
  set(BUILD_SHARED_LIBS ON)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(tools/cmake/Libraries.cmake)
include(tools/cmake/redjitKernel.cmake)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off)
# The kernel folder tells builds apart by this ID, which not every toolchain adds by itself.
add_link_options(LINKER:--build-id)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(tools/cmake/Dependencies.cmake)
include(tools/cmake/Notices.cmake)

add_subdirectory(shape)
add_subdirectory(jit)
add_subdirectory(runtime)
add_subdirectory(tools/stock)
set(layers redjit_shape_layer redjit_jit_layer redjit_runtime_layer)

redjit_add_public_library(redjit_shape AS shape LAYERS redjit_shape_layer
                          NEEDS m DESCRIPTION "Shape inference for tensor reductions and tile")
redjit_add_public_library(redjit AS redjit LAYERS ${layers} DESCRIPTION "${PROJECT_DESCRIPTION}"
                          NEEDS redjit_stock ${REDJIT_SYSTEM_LIBRARIES})
# OpenMP's threads and LLVM's registries outlive any dlclose.
target_link_options(redjit PRIVATE LINKER:-z,nodelete)
if(REDJIT_INSTALL)
  redjit_install_package()
endif()

# A parent project builds a tool only if it installs it, or has a use for it.
if(REDJIT_TOOLS AND (PROJECT_IS_TOP_LEVEL OR REDJIT_INSTALL))
  add_subdirectory(tools)
elseif(REDJIT_TOOLS)
  add_subdirectory(tools EXCLUDE_FROM_ALL)
endif()

if(REDJIT_PYTHON)
  add_subdirectory(tools/python)
endif()

if(REDJIT_TESTS)
  add_library(redjit_internal STATIC)
  target_link_libraries(redjit_internal PUBLIC ${layers})
  enable_testing()
  add_subdirectory(tests)

  # What the tsan preset builds.
  get_directory_property(runtime_tests DIRECTORY tests TESTS)
  list(FILTER runtime_tests INCLUDE REGEX "^runtime_")
  add_custom_target(runtime_tests)
  add_dependencies(runtime_tests ${runtime_tests})
endif()
