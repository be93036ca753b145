# CPack reads this once for each format.

if(CPACK_GENERATOR STREQUAL DEB)
  # Staged under DESTDIR, the ICD file goes to /etc and names the library's final path.
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
else()
  set(CPACK_CUSTOM_INSTALL_VARIABLES ANYCL_IS_TARBALL=ON)
endif()
