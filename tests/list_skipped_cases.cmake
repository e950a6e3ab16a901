# cmake -DREPORT=<file> -P list_skipped_cases.cmake
# Prints the skipped cases in an XML report of GoogleTest, and exits with status 77 if there are any.
cmake_minimum_required(VERSION 4.4)
file(READ ${REPORT} xml)
cmake_path(GET REPORT STEM LAST_ONLY test)
string(REGEX REPLACE "[][;]" "" xml "${xml}") # These characters would split or join the elements of a list.
string(REGEX MATCHALL "<testcase [^>]* result=\"skipped\"[^>]*>" skipped_cases "${xml}")
foreach(element IN LISTS skipped_cases)
  string(REGEX MATCH " name=\"([^\"]*)\".* classname=\"([^\"]*)\"" attributes "${element}")
  message("Skipped in ${test}: ${CMAKE_MATCH_2}.${CMAKE_MATCH_1}")
endforeach()
if(skipped_cases)
  cmake_language(EXIT 77)
endif()
