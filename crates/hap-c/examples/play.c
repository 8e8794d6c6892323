// Plays a program that `hap build` has compiled, with a prompt. It needs no compiler in the library.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hap.h"

_Noreturn static void fail(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  exit(EXIT_FAILURE);
}

static HapProgram *load(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) fail("the program cannot be opened");
  const long size = ftell(file);
  uint8_t *bytes = size > 0 ? malloc((size_t)size) : NULL;
  if (!bytes || fseek(file, 0, SEEK_SET) != 0) fail("the program cannot be read");
  HapProgram *program = hap_program_from_bytes(bytes, fread(bytes, 1, (size_t)size, file));
  free(bytes);
  fclose(file);
  if (!program) fail(hap_last_error());
  return program;
}

static void show_lines(HapStory *story) {
  HapValue *lines = hap_story_take_lines(story);
  for (size_t i = 0; i < lines->count; i++) puts(lines->items[i].text);
  hap_value_free(lines);
}

// Gives false once the input has run out.
static bool ask(HapStory *story) {
  char line[1024];
  fputs(hap_story_prompt(story), stderr);
  if (!fgets(line, sizeof line, stdin)) return false;
  line[strcspn(line, "\r\n")] = '\0';
  if (!hap_story_answer(story, line)) fail(hap_last_error());
  return true;
}

int main(int count, char **arguments) {
  if (count != 2) fail("usage: play STORY.hapc");
  HapProgram *program = load(arguments[1]);
  HapStory *story = hap_story_new(program, NULL);
  hap_program_free(program);

  HapProgress progress;
  do {
    progress = hap_story_tick(story);
    show_lines(story);
  } while (progress == HAP_TICKED || (progress == HAP_ASKING && ask(story)));
  if (progress == HAP_FAILED) fail(hap_last_error());
  hap_story_free(story);
  return EXIT_SUCCESS;
}
