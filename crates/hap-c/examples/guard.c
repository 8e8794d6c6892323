// A game's loop in small: Hap decides what a guard does, and C moves him along a wall.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hap.h"

static const char *SCRIPT =
    "use em\n"
    "event Noise(metres)\n"
    "extern fn position() = 0\n"
    "extern act walk(to)\n"
    "agent Guard is Emotional {\n"
    "  goal do { walk(10); print(\"All clear at {position()}.\") }\n"
    "  generator jumpy on Noise(metres) { feel(fear, 9 - metres) }\n"
    "  demon flee when defensive() > 5 with once {\n"
    "    print(\"Who's there?\")\n"
    "    walk(0)\n"
    "    end_story(\"fled\")\n"
    "  }\n"
    "}\n";

typedef struct {
  int position;
  int destination;
  bool walking;
  uint64_t ticket;
} Body;

static void call(void *user, const HapRequest *request, HapReply *reply) {
  const Body *body = user;
  if (strcmp(request->name, "position") == 0) hap_reply(reply, hap_number(body->position));
}

static bool begin_act(void *user, const HapRequest *request, uint64_t ticket) {
  Body *body = user;
  if (strcmp(request->name, "walk") != 0) return false;
  body->destination = (int)request->arguments[0].number;
  body->walking = true;
  body->ticket = ticket;
  printf("%s sets off for %d.\n", request->caller, body->destination);
  return true;
}

static void abort_act(void *user, uint64_t ticket) {
  Body *body = user;
  if (ticket == body->ticket) body->walking = false;
  printf("He stops short at %d.\n", body->position);
}

static void check(bool worked) {
  if (worked) return;
  fprintf(stderr, "%s\n", hap_last_error());
  exit(EXIT_FAILURE);
}

static void move(Body *body, HapStory *story) {
  if (!body->walking) return;
  body->position += (body->destination > body->position) - (body->destination < body->position);
  if (body->position != body->destination) return;
  body->walking = false;
  check(hap_story_finish_act(story, body->ticket, true));
}

static void show(HapStory *story) {
  HapValue *lines = hap_story_take_lines(story);
  HapValue *feelings = hap_story_feelings(story, "Guard");
  check(lines && feelings);
  for (size_t i = 0; i < lines->count; i++) puts(lines->items[i].text);
  for (size_t i = 0; i < feelings->count; i++) {
    const HapValue *feeling = &feelings->items[i];
    printf("  %s %g\n", hap_value_field(feeling, "name").text, hap_value_field(feeling, "level").number);
  }
  hap_value_free(lines);
  hap_value_free(feelings);
}

int main(void) {
  Body body = {0};
  HapOptions *options = hap_options_new();
  hap_options_functions(options, call, &body);
  hap_options_acts(options, begin_act, abort_act, &body);

  const HapFile file = {"guard.hap", SCRIPT};
  HapProgram *program = hap_compile(&file, 1, options);
  check(program);
  HapStory *story = hap_story_new(program, options);
  check(story);
  hap_program_free(program);
  hap_options_free(options);

  for (HapProgress progress = HAP_TICKED; progress != HAP_ENDED;) {
    if (hap_story_now(story) == 3) {
      const HapValue metres = hap_number(1);
      check(hap_story_emit(story, NULL, "Noise", &metres, 1));
    }
    progress = hap_story_tick(story);
    check(progress != HAP_FAILED);
    show(story);
    move(&body, story);
  }
  printf("The end: %s.\n", hap_story_ending(story));
  hap_story_free(story);
  return EXIT_SUCCESS;
}
