# Gathers the licence notices of the code that is compiled into redjit, from the packages that
# supplied it. <build>/licenses gets a folder for each, and is installed with the library or wheel.
set(notices ${PROJECT_BINARY_DIR}/licenses)
file(REMOVE_RECURSE ${notices})

# Writes the comment of `header` that has a copyright to `notice`.
function(redjit_take_notice header notice)
  file(READ ${header} text LIMIT 4096)
  string(REGEX MATCH "/\\*([^*]|\\*+[^*/])*Copyright([^*]|\\*+[^*/])*\\*/" comment "${text}")
  if(NOT comment)
    message(SEND_ERROR "${header} does not begin with the licence notice that redjit must carry.")
  endif()
  file(WRITE ${notices}/${notice} "${comment}\n")
endfunction()

redjit_take_notice(${REDJIT_XXHASH_HEADERS}/xxhash.h xxhash/LICENSE)

if(REDJIT_STATIC_LLVM)
  # Debian's notice refers to two licences in other files, and leaves out LLVM's Unicode code.
  set(REDJIT_LLVM_LICENSES /usr/share/doc/${REDJIT_LLVM_PACKAGE}/copyright
      /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/BSD
      CACHE STRING "The files with LLVM's licence notice, for a build that contains LLVM")
  foreach(path IN LISTS REDJIT_LLVM_LICENSES)
    if(EXISTS ${path})
      file(COPY ${path} DESTINATION ${notices}/llvm FOLLOW_SYMLINK_CHAIN)
    else()
      redjit_lacks("LLVM's licence notice, but ${path} is missing" ${REDJIT_LLVM_PACKAGE}
                   "Elsewhere, list the notice's files in REDJIT_LLVM_LICENSES.")
    endif()
  endforeach()
  redjit_take_notice(${REDJIT_LLVM_HEADERS}/llvm/Support/ConvertUTF.h llvm/Unicode)
  redjit_take_notice(${REDJIT_LLVM_HEADERS}/llvm/Support/xxhash.h llvm/xxHash)
endif()
