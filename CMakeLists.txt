cmake_minimum_required(VERSION 3.16)
project(selftalk_ros)

find_package(action_msgs REQUIRED)
find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  action/*.action msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES action_msgs builtin_interfaces geometry_msgs std_msgs)

# CMake refuses to export a header folder that lies in the sources, as NumPy's does in ./.venv.
set(bindings ${PROJECT_NAME}__rosidl_generator_py)
get_target_property(headers ${bindings} INTERFACE_INCLUDE_DIRECTORIES)
if(headers)
  list(FILTER headers EXCLUDE REGEX "/numpy/|/include/python3")
  set_target_properties(${bindings} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${headers}")
endif()

# Message generation has already called ament_python_install_package, which may run only once.
set(python_folder "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")
install(DIRECTORY selftalk_ros/ DESTINATION "${python_folder}"
  PATTERN "*.pyc" EXCLUDE PATTERN "presets" EXCLUDE)
install(DIRECTORY models/ DESTINATION "${python_folder}/presets")
install(DIRECTORY selftalk_flat DESTINATION "${PYTHON_INSTALL_DIR}" PATTERN "*.pyc" EXCLUDE)
install(DIRECTORY config launch worlds DESTINATION share/${PROJECT_NAME} PATTERN "*.pyc" EXCLUDE)

# An executable is tied to the Python of the build, so a shell without the venv still finds torch.
function(install_command name module destination)
  configure_file(cmake/command.in commands/${name} @ONLY)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/commands/${name}" DESTINATION ${destination})
endfunction()
install_command(companion selftalk_ros.ros.main lib/${PROJECT_NAME})
install_command(patrol selftalk_ros.demo.patrol lib/${PROJECT_NAME})
install_command(player selftalk_ros.demo.player lib/${PROJECT_NAME})
install_command(printer selftalk_ros.demo.printer lib/${PROJECT_NAME})
install_command(relay selftalk_ros.demo.relay lib/${PROJECT_NAME})
install_command(simulator selftalk_flat.simulator lib/${PROJECT_NAME})
install_command(selftalk selftalk_ros.cli.entry bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
