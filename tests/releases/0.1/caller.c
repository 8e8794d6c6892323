// A C caller of release 0.1. It must pass for good: compiled with today's header, and with the one beside it.
// It is run in this folder.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hap.h>

#define CHECK(holds) ((holds) ? (void)0 : fail(__LINE__, #holds))
#define REFUSED(call, words) (CHECK(!(call)), CHECK(strstr(hap_last_error(), words)))

static void fail(int line, const char *what) {
  fprintf(stderr, "caller.c:%d: %s does not hold (last error: %s)\n", line, what, hap_last_error());
  exit(EXIT_FAILURE);
}

static bool same(const char *text, const char *wanted) { return text && strcmp(text, wanted) == 0; }

// Frees the value, and says whether it prints so.
static bool shows(HapStory *story, HapValue *value, const char *wanted) {
  CHECK(value);
  HapValue *text = hap_story_show(story, *value);
  CHECK(text);
  bool result = same(text->text, wanted);
  if (!result) fprintf(stderr, "it shows as %s\n", text->text);
  hap_value_free(text);
  hap_value_free(value);
  return result;
}

static bool told(HapStory *story, const char *lines) { return shows(story, hap_story_take_lines(story), lines); }

static HapProgram *compile(const char *text, const HapOptions *options) {
  const HapFile file = {"main.hap", text};
  return hap_compile(&file, 1, options);
}

static HapStory *start(const char *text, const HapOptions *options) {
  HapProgram *program = compile(text, options);
  CHECK(program);
  HapStory *story = hap_story_new(program, options);
  hap_program_free(program);
  return story;
}

static const char *tavern(void) {
  static char text[4096];
  FILE *file = fopen("callers.hap", "rb");
  CHECK(file);
  CHECK(fread(text, 1, sizeof text - 1, file) > 0);
  fclose(file);
  return text;
}

typedef struct {
  HapStory *story;
  uint64_t begun, aborted;
  bool no_rooms;
} Game;

static void call(void *user, const HapRequest *request, HapReply *reply) {
  Game *game = user;
  CHECK(same(request->name, "price") && request->count == 1 && same(request->arguments[0].text, "attic"));
  REFUSED(hap_story_tick(game->story), "callback");
  hap_story_free(game->story);
  if (game->no_rooms) hap_reply_error(reply, "no rooms");
  else hap_reply(reply, hap_number(4));
}

static bool begin_act(void *user, const HapRequest *request, uint64_t ticket) {
  CHECK(same(request->name, "fetch") && same(request->caller, "Host"));
  ((Game *)user)->begun = ticket;
  return true;
}

static void abort_act(void *user, uint64_t ticket) { ((Game *)user)->aborted = ticket; }

static HapOptions *hosted_by(Game *game) {
  HapOptions *options = hap_options_new();
  CHECK(hap_options_functions(options, call, game) && hap_options_acts(options, begin_act, abort_act, game));
  return options;
}

static void plays_an_evening(void) {
  Game game = {0};
  HapOptions *options = hosted_by(&game);
  CHECK(hap_options_seed(options, 7) && hap_options_set(options, "GREETING", "\"Grüß Gott\""));
  HapStory *story = game.story = start(tavern(), options);

  const HapValue key = hap_text("purse"), purse = hap_number(9);
  CHECK(shows(story, hap_story_create(story, "Guest", hap_map(&key, &purse, 1)), "Guest#1"));
  CHECK(shows(story, hap_story_agents(story), "[Host, Guest#1]"));
  const HapValue knock[] = {hap_entity("Guest#1"), hap_number(2)};
  CHECK(hap_story_emit(story, "Host", "Knock", knock, 2));
  CHECK(hap_story_tick(story) == HAP_TICKED && hap_story_now(story) == 1);
  CHECK(told(story, "[Grüß Gott, Guest#1. That is 8.]"));

  HapValue *feelings = hap_story_feelings(story, "Host");
  CHECK(feelings && feelings->count == 2 && hap_value_field(feelings->items, "level").number == 6);
  CHECK(same(hap_value_field(feelings->items, "name").text, "joy"));
  CHECK(hap_value_field(feelings->items, "toward").kind == HAP_NIL);
  CHECK(same(hap_value_field(&feelings->items[1], "toward").text, "Guest#1"));
  hap_value_free(feelings);
  HapValue *features = hap_story_features(story, "Host");
  CHECK(features && features->count > 0);
  hap_value_free(features);

  CHECK(hap_story_finish_act(story, game.begun, true) && !hap_story_prompt(story));
  CHECK(hap_story_tick(story) == HAP_ASKING && same(hap_story_prompt(story), "Name? "));
  HapStory *snapshot = hap_story_clone(story);
  CHECK(hap_story_answer(story, "Ann") && hap_story_tick(story) != HAP_FAILED && told(story, "[Your ale.]"));
  CHECK(hap_story_prompt(snapshot));
  hap_story_free(snapshot);
  HapValue *bill = hap_story_get(story, "Host", "note");
  CHECK(bill && bill->kind == HAP_RECORD && same(bill->text, "Bill"));
  CHECK(same(hap_value_field(bill, "guest").text, "Ann"));
  hap_value_free(bill);

  CHECK(hap_story_destroy(story, "Guest#1") && !hap_story_exists(story, "Guest#1"));
  const HapValue bob = hap_text("Bob");
  CHECK(hap_story_emit(story, NULL, "Knock", &bob, 1) && hap_story_tick(story) == HAP_TICKED);
  const uint64_t ale = game.begun;
  CHECK(hap_story_emit(story, NULL, "Fire", NULL, 0) && hap_story_tick(story) == HAP_TICKED);
  CHECK(game.aborted == ale && game.begun != ale);
  REFUSED(hap_story_finish_act(story, ale, true), "ticket");
  CHECK(hap_story_finish_act(story, game.begun, true) && !hap_story_ending(story));
  CHECK(hap_story_tick(story) == HAP_ENDED && same(hap_story_ending(story), "saved"));
  hap_story_free(story);
  hap_options_free(options);
}

static void passes_values_both_ways(void) {
  HapStory *story = start(tavern(), NULL);
  const HapValue keys[] = {hap_text("guest"), hap_text("crowns")}, items[] = {hap_entity("Host"), hap_number(2.5)};
  const HapValue all[] = {hap_nil(), hap_bool(true), hap_map(keys, items, 2), hap_record("Bill", keys, items, 2)};
  CHECK(hap_story_set(story, "Host", "note", hap_list(all, 4)));
  CHECK(shows(story, hap_story_get(story, "Host", "note"), "[nil, true, [guest: Host, crowns: 2.5], Bill(Host, 2.5)]"));

  double takings = 0;
  CHECK(hap_story_set(story, NULL, "takings", hap_number(5)));
  CHECK(hap_story_get_number(story, NULL, "takings", &takings) && takings == 5);
  CHECK(shows(story, hap_story_call(story, NULL, "doubled", &items[1], 1), "5"));
  CHECK(shows(story, hap_story_call(story, "Host", "owes", &items[1], 1), "7.5"));
  CHECK(shows(story, hap_story_entities(story), "[Host]"));
  hap_story_free(story);
}

static void refuses_bad_input(void) {
  REFUSED(compile("agent Ann { goal prnt(1) }", NULL), "main.hap:1:18");
  HapValue *details = hap_last_error_details();
  CHECK(details->count == 1 && same(hap_value_field(details->items, "severity").text, "error"));
  hap_value_free(details);
  REFUSED(compile("use \"callers.hap\"", NULL), "callers.hap");
  REFUSED(hap_compile(NULL, 0, NULL), "file");
  REFUSED(hap_story_new(NULL, NULL), "NULL");
  REFUSED(hap_story_tick(NULL), "NULL");
  REFUSED(hap_options_seed(NULL, 1), "NULL");

  HapStory *story = start(tavern(), NULL);
  HapValue circle = hap_list(&circle, 1), unknown = hap_nil();
  double number;
  unknown.kind = 4000;
  REFUSED(hap_story_set(story, "Host", "note", circle), "holds itself");
  REFUSED(hap_story_set(story, "Host", "note", unknown), "kind");
  REFUSED(hap_story_set(story, "Host", "note", hap_text("\xff")), "UTF-8");
  REFUSED(hap_story_set(story, "Host", "note", hap_list(NULL, 2)), "NULL");
  REFUSED(hap_story_get(story, "Nobody", "note"), "Nobody");
  REFUSED(hap_story_get_number(story, "Host", "note", &number), "not a number");
  REFUSED(hap_story_emit(story, NULL, "Knock", NULL, 0), "who");
  REFUSED(hap_story_answer(story, "Ann"), "not asking");
  CHECK(hap_story_tick(story) == HAP_QUIET);
  hap_story_free(story);
}

static void survives_and_traces(void) {
  Game game = {.no_rooms = true};
  HapOptions *options = hosted_by(&game);
  CHECK(hap_options_survive_errors(options, true) && hap_options_trace(options, true));
  CHECK(hap_options_explain(options, true));
  HapStory *story = game.story = start(tavern(), options);
  const HapValue bob = hap_text("Bob");
  CHECK(hap_story_emit(story, NULL, "Knock", &bob, 1) && hap_story_tick(story) != HAP_FAILED);

  HapValue *errors = hap_story_take_errors(story), *records = hap_story_take_records(story);
  CHECK(errors->count == 1 && strstr(hap_value_field(errors->items, "message").text, "no rooms"));
  bool started = false;
  for (size_t i = 0; i < records->count; i++) {
    started |= same(hap_value_field(&records->items[i], "kind").text, "demon_started");
  }
  CHECK(started);
  hap_value_free(errors);
  hap_value_free(records);
  hap_story_free(story);
  hap_options_free(options);
}

static void bounds_work(void) {
  HapOptions *options = hap_options_new();
  CHECK(hap_options_work_per_call(options, 500) && hap_options_limit(options, "work", 10000));
  REFUSED(hap_options_limit(options, "patience", 1), "patience");
  HapStory *story = start("var n = 0; agent Clerk { goal do { loop { n += 1 } } }", options);
  CHECK(hap_story_tick(story) == HAP_UNFINISHED);
  HapProgress progress;
  while ((progress = hap_story_tick(story)) == HAP_UNFINISHED) continue;
  HapValue *details = hap_last_error_details();
  CHECK(progress == HAP_FAILED && same(hap_value_field(details->items, "limit").text, "work"));
  hap_value_free(details);
  hap_story_free(story);
  hap_options_free(options);
}

static void changes_every_limit(void) {
  const char *names[] = {"file_size", "nesting",   "work",     "tick_work",  "call_depth",  "live_goals",
                         "events",    "look_back", "entities", "value_size", "value_depth", "memory"};
  HapOptions *options = hap_options_new();
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) CHECK(hap_options_limit(options, names[i], 5000));
  HapStory *story = start("agent Miser { var hoard = [1]; goal do { loop { hoard += hoard } } }", options);
  REFUSED(hap_story_tick(story), "5000");
  CHECK(hap_options_limit(options, "file_size", 10));
  REFUSED(compile("agent Windbag { }", options), "10 bytes");
  hap_story_free(story);
  hap_options_free(options);
}

static void reloads(void) {
  Game game = {0};
  HapOptions *options = hosted_by(&game);
  HapStory *story = game.story = start(tavern(), options);
  const HapValue bob = hap_text("Bob");
  CHECK(hap_story_emit(story, NULL, "Knock", &bob, 1) && hap_story_tick(story) == HAP_TICKED);
  CHECK(hap_story_set(story, "Host", "note", hap_entity("Host")));

  HapProgram *edited = compile("agent Cook { }; agent Host { var note = nil }", NULL);
  CHECK(hap_story_reload(story, edited) && game.aborted == game.begun);
  CHECK(shows(story, hap_story_get(story, "Host", "note"), "Host"));
  HapValue *changes = hap_story_changes(story);
  CHECK(changes && changes->count > 0);
  hap_value_free(changes);
  hap_program_free(edited);
  hap_story_free(story);
  hap_options_free(options);
}

static void saves_and_loads(void) {
  Game game = {0};
  HapOptions *options = hosted_by(&game);
  HapProgram *compiled = compile(tavern(), options);
  HapBytes *built = hap_program_to_bytes(compiled);
  CHECK(built);
  REFUSED(hap_program_from_bytes(built->data, built->size / 2), "cut off");
  HapProgram *program = hap_program_from_bytes(built->data, built->size);
  HapStory *story = game.story = hap_story_new(program, options);
  const HapValue bob = hap_text("Bob");
  CHECK(hap_story_emit(story, NULL, "Knock", &bob, 1) && hap_story_tick(story) == HAP_TICKED);
  HapBytes *save = hap_story_save(story);
  CHECK(save);
  hap_story_free(story);

  REFUSED(hap_story_load(program, built->data, built->size, options), "not a save");
  story = game.story = hap_story_load(program, save->data, save->size, options);
  CHECK(story && shows(story, hap_story_changes(story), "[]"));
  HapValue *acts = hap_story_hosted_acts(story);
  CHECK(acts && acts->count == 1 && hap_value_field(acts->items, "ticket").number == (double)game.begun);
  hap_value_free(acts);
  CHECK(hap_story_finish_act(story, game.begun, true));
  CHECK(hap_story_tick(story) == HAP_ASKING && told(story, "[Your ale.]"));
  hap_story_free(story);

  HapProgram *edited = compile("agent Host { var candles = 2 }", NULL);
  story = hap_story_load(edited, save->data, save->size, options);
  HapValue *changes = hap_story_changes(story);
  CHECK(changes && changes->count > 0 && same(hap_value_field(changes->items, "kind").text, "dropped"));
  CHECK(shows(story, hap_story_get(story, "Host", "candles"), "2"));
  CHECK(shows(story, hap_program_warnings(program), "[]"));
  hap_value_free(changes);
  hap_story_free(story);
  hap_bytes_free(save);
  hap_bytes_free(built);
  hap_program_free(edited);
  hap_program_free(program);
  hap_program_free(compiled);
  hap_options_free(options);
}

int main(void) {
  CHECK(strlen(hap_version()) >= strlen("0.1.0"));
  plays_an_evening();
  passes_values_both_ways();
  refuses_bad_input();
  survives_and_traces();
  bounds_work();
  changes_every_limit();
  reloads();
  saves_and_loads();
  return EXIT_SUCCESS;
}
