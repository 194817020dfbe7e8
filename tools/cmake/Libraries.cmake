include(CMakePackageConfigHelpers)

# The object library of the current folder and those below it.
function(redjit_add_layer target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
endfunction()

# A static library hands on all that its code needs: to CMake's users, and in `pc_flags` to those of
# pkg-config. Each is a path, a flag, a system library's name, or a static library of redjit's own.
function(redjit_hand_on target pc_flags)
  set(flags "")
  foreach(needed IN LISTS ARGN)
    if(TARGET ${needed} AND REDJIT_INSTALL)
      install(TARGETS ${needed} EXPORT redjit)
    endif()
    string(REGEX REPLACE "^([^-/].*)" "-l\\1" flag ${needed})
    string(APPEND flags " ${flag}")
  endforeach()
  target_link_libraries(${target} INTERFACE ${ARGN})
  set(${pc_flags} ${flags} PARENT_SCOPE)
endfunction()

# Known to CMake as redjit::<AS>, and to pkg-config by its own name.
function(redjit_add_public_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "AS;DESCRIPTION" "LAYERS;NEEDS")
  add_library(${target})
  add_library(redjit::${arg_AS} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${arg_AS} LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  if(BUILD_SHARED_LIBS)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_libraries(${target} PRIVATE ${arg_LAYERS})
    target_link_options(${target} PRIVATE
                        LINKER:--version-script=${exports} LINKER:--as-needed LINKER:--gc-sections)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR})
  else()
    list(TRANSFORM arg_LAYERS REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
    target_sources(${target} PRIVATE ${arg_LAYERS})
    redjit_hand_on(${target} needed_flags ${arg_NEEDS})
  endif()
  if(NOT REDJIT_INSTALL)
    return()
  endif()

  install(TARGETS ${target} EXPORT redjit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  file(RELATIVE_PATH pc_to_include
       ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${target}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${target}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# The headers and the CMake package. It looks for no dependency: a shared library keeps them to
# itself, and a static one names their files.
function(redjit_install_package)
  set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/redjit)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(FILES LICENSE TYPE DOC)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses TYPE DOC)
  install(EXPORT redjit NAMESPACE redjit:: FILE redjitTargets.cmake DESTINATION ${destination})
  configure_package_config_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/redjitConfig.cmake.in
                                redjitConfig.cmake INSTALL_DESTINATION ${destination}
                                PATH_VARS CMAKE_INSTALL_BINDIR
                                NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
  write_basic_package_version_file(redjitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/redjitConfig.cmake
                ${PROJECT_BINARY_DIR}/redjitConfigVersion.cmake
                ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/redjitKernel.cmake
          DESTINATION ${destination})
endfunction()
