// `anycl profiles show`: prints a profile for people to read.
#pragma once

// The file must be a valid profile. Returns the exit status.
int show_profile(const char *path);
