# A second driver: the same objects, with the emulated device as its only one.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS device/*.c)
add_library(anycl_emulation STATIC ${sources})
target_link_libraries(anycl_emulation PUBLIC anycl_devices anycl_profile PkgConfig::JANSSON)

file(GLOB sources CONFIGURE_DEPENDS api/*.c)
add_library(anycl_emulator SHARED ${sources})
target_link_libraries(anycl_emulator PRIVATE anycl_api anycl_emulation)
anycl_shared_driver(anycl_emulator anycl-emulator exports.map)
