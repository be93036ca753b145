// A GLES 2 context that draws one texture, into an X11 window or with no display at all. An error
// ends the program, with a message.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES2/gl2.h>

#include "picture.h"

typedef struct View View;

// The context is current on this thread until the view is closed.
View *view_open(int width, int height, bool has_window);
void view_close(View *view);

// It has red, green, blue and alpha, and its first row is drawn at the top.
GLuint view_texture(const View *view);
void view_upload(const View *view, const Picture *picture);

void view_draw(const View *view);
void view_read(const View *view, const Picture *picture); // between drawing and showing
void view_show(const View *view);
bool view_is_closed(const View *view); // by the user
