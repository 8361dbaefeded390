// Times one fragment shader on Mesa's llvmpipe:
//
//     llvmpipe SHADER SIDE SECONDS cold|warm < TEXTURE > RESULT
//
// TEXTURE is a square of RGBA bytes. RESULT is a line with the processor seconds to the first pixel and for the
// fastest frame, and then the pixels. With "warm", another shader is drawn first.
#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *const WARM_UP = "#version 130\nvoid main() { gl_FragColor = sin(gl_FragCoord); }";

static void fail(const char *message) {
  fprintf(stderr, "llvmpipe: %s\n", message);
  exit(1);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static void attach(GLuint program, const char *text) {
  GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
  glShaderSource(shader, 1, &text, NULL);
  glCompileShader(shader);
  GLint compiled;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (!compiled) {
    char log[4096];
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    fail(log);
  }
  glAttachShader(program, shader);
}

static void draw(int side) {
  glViewport(0, 0, side, side);
  glBegin(GL_TRIANGLES);
  glVertex2f(-1, -1);
  glVertex2f(3, -1);
  glVertex2f(-1, 3);
  glEnd();
  glFinish();
}

// Vertices go through the fixed pipeline, so that after the warm-up Mesa has only the fragment shader to compile.
static void first_pixel(const char *fragment, int side) {
  GLuint program = glCreateProgram();
  attach(program, fragment);
  glLinkProgram(program);
  glUseProgram(program);
  glUniform2f(glGetUniformLocation(program, "iResolution"), side, side);
  glUniform1f(glGetUniformLocation(program, "iTime"), 1);
  draw(1);
}

// Drawing into a framebuffer object spares the copy that OSMesa makes of its own buffer at each glFinish.
static void prepare(int side, void *pixels) {
  static char unused[4];
  OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 0, 0, 0, NULL);
  if (!context || !OSMesaMakeCurrent(context, unused, GL_UNSIGNED_BYTE, 1, 1))
    fail("cannot make a context");
  if (!strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"))
    fail("OSMesa uses another renderer");
  GLuint framebuffer, target;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glGenRenderbuffers(1, &target);
  glBindRenderbuffer(GL_RENDERBUFFER, target);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, side, side);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
  glDisable(GL_DITHER);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

int main(int argc, char **argv) {
  if (argc != 5)
    fail("wrong arguments");
  int side = atoi(argv[2]);
  size_t size = (size_t)4 * side * side;
  void *pixels = malloc(size);
  if (!pixels || fread(pixels, size, 1, stdin) != 1)
    fail("cannot read the texture");
  prepare(side, pixels);
  if (strcmp(argv[4], "warm") == 0)
    first_pixel(WARM_UP, side);

  double start = now();
  first_pixel(argv[1], side);
  double first = now() - start;

  double fastest = 0;
  for (double end = now() + atof(argv[3]); (start = now()) < end;) {
    draw(side);
    double frame = now() - start;
    if (fastest == 0 || frame < fastest)
      fastest = frame;
  }
  glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  if (glGetError() != GL_NO_ERROR)
    fail("OpenGL reports an error");
  printf("%g %g\n", first, fastest);
  return fwrite(pixels, size, 1, stdout) != 1;
}
