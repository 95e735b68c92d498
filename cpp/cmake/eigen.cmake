# Finds Eigen: the system's, or the Python package cmeel-eigen. No version is asked for, as "3.4" rejects 5.

set(cmeel_folders cmeel.prefix cmeel.prefix/share/eigen3/cmake)
find_package(Eigen3 CONFIG QUIET PATH_SUFFIXES ${cmeel_folders})

if(NOT Eigen3_FOUND)
  find_package(Python QUIET COMPONENTS Interpreter)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import importlib.metadata as m; print(m.distribution('cmeel-eigen').locate_file(''))"
    OUTPUT_VARIABLE site_packages OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(Eigen3 CONFIG QUIET HINTS ${site_packages} PATH_SUFFIXES ${cmeel_folders})
endif()

if(NOT Eigen3_FOUND)
  message(FATAL_ERROR "hanbetsu needs the headers of Eigen 3.4 or later. Install them with one of\n"
                      "  apt install libeigen3-dev\n"
                      "  brew install eigen\n"
                      "  pip install cmeel-eigen\n"
                      "or pass -DEigen3_DIR=<the folder that holds Eigen3Config.cmake>.")
endif()
