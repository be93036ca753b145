# A second driver: the same objects, with the emulated device as its only one.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS device/*.c)
add_library(anycl_emulation STATIC ${sources})
target_link_libraries(anycl_emulation PUBLIC anycl_devices anycl_profile PkgConfig::JANSSON)

file(GLOB sources CONFIGURE_DEPENDS api/*.c host/*.c)
add_library(anycl_emulator SHARED ${sources})
target_link_libraries(anycl_emulator PRIVATE anycl_api anycl_emulation)
anycl_shared_driver(anycl_emulator anycl-emulator standalone.map)

# Where there is no ICD loader, `anycl run --as` has programs find it under the loader's name.
set(folder ${PROJECT_BINARY_DIR}/standalone/emulator)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ../../libanycl-emulator.so ${folder}/libOpenCL.so.1 SYMBOLIC)
file(CREATE_LINK libOpenCL.so.1 ${folder}/libOpenCL.so SYMBOLIC)
install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_LIBDIR}/anycl)
