find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(anycl_profile STATIC ${sources})
target_link_libraries(anycl_profile PUBLIC anycl_support PkgConfig::JANSSON)

# The command looks for the shipped profiles beside itself.
file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.json)
foreach(profile ${profiles})
  get_filename_component(name ${profile} NAME)
  configure_file(${profile} ${PROJECT_BINARY_DIR}/profiles/${name} COPYONLY)
endforeach()
