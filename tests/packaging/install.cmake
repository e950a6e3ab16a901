# Installs BUILD in a temporary directory and renames that to PREFIX.
# No CMake file of the package may refer to the checkout.
file(REMOVE_RECURSE ${PREFIX} ${PREFIX}-before)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${PREFIX}-before OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${PREFIX}-before ${PREFIX})

file(GLOB_RECURSE files ${PREFIX}/*.cmake)
foreach(file IN LISTS files)
  file(READ ${file} text)
  foreach(directory ${SOURCE}/include ${SOURCE}/contrib ${BUILD}/)
    string(FIND "${text}" ${directory} index)
    if(NOT index EQUAL -1)
      message(FATAL_ERROR "${file} refers to ${directory}.")
    endif()
  endforeach()
endforeach()
