/* Sibling lines seldom mean that the conversation branched: parallel tool results, progress reports
 * and local commands all make siblings. So a line goes at the end of its parent's branch. A new
 * branch starts only when a second prompt follows the same prompt, response or result. */

#include "import/formats/claude_code.h"

/* The main conversation, or a sub-agent's. */
typedef struct ClaudeSession {
  Session *output;
  struct ClaudeBranch *live;
  ClaudeLine *first_prompt;      /* the latest prompt that has no message before it */
  Map replies;                   /* the latest line with each response id */
  sqlite3_int64 inputs, prompts; /* how many user messages, and prompts, it has so far */
} ClaudeSession;

typedef struct ClaudeBranch {
  Branch end;
  ClaudeSession *session;
  ClaudeLine *command; /* becomes a prompt if a response comes next */
} ClaudeBranch;

typedef struct Builder {
  Transcript *transcript;
  Arena *arena;
  ClaudeFile *file;
  const char *id;
  ClaudeSession *main;
  Map sessions, turn_ids, message_ids, spawned;
  Map timed; /* a line of a response, by the hash of its id and time */
  bool ids_are_copies;
} Builder;

static const char *own_session_id(Transcript *transcript, const ClaudeFile *file) {
  const char *stem = transcript->stem;
  if (stem && (file->stem_is_named || id_is_uuid(stem) || !file->last_session_id)) return stem;
  if (file->last_session_id) return file->last_session_id;
  return id_of_hash(&transcript->arena, file->first_hash);
}

/* The last name in the file's path that stands between `before` and `after`, or NULL. */
static const char *part_of_path(Transcript *transcript, const char *before, const char *after) {
  Arena *arena = &transcript->arena;
  char *path = (char *)arena_printf(arena, "/%s", transcript->name ? transcript->name : "");
  for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
  const char *found = NULL;
  for (const char *at = path; (at = strstr(at, before)); at++) {
    const char *start = at + strlen(before), *end = strstr(start, after);
    Text name = {start, end ? (size_t)(end - start) : 0};
    if (name.length > 0 && !memchr(start, '/', name.length))
      found = id_from(arena, arena_copy(arena, name));
  }
  return found;
}

static ClaudeBranch *start_branch(Builder *builder, ClaudeSession *session, Message *tip) {
  return session->live =
             ARENA_NEW(builder->arena, ClaudeBranch, {session->output, tip, NULL}, session, NULL);
}

static ClaudeSession *claude_session_named(Builder *builder, const char *id) {
  ClaudeSession *session = map_get(&builder->sessions, id);
  if (session) return session;
  session =
      ARENA_NEW(builder->arena, ClaudeSession, .output = session_add(builder->transcript, id));
  if (!session || !start_branch(builder, session, NULL)) return NULL;
  map_put(builder->arena, &builder->sessions, id, session);
  if (!session_descend(session->output, builder->id, "spawn", false)) return session;
  const char *run = part_of_path(builder->transcript, "/subagents/workflows/", "/");
  if (run) session->output->origin = id_within(builder->arena, builder->id, run);
  return session;
}

static const char *id_of_line(Builder *builder, const ClaudeLine *line) {
  if (line->node.id) return line->node.id;
  const char *number = arena_printf(builder->arena, "%lld", (sqlite3_int64)line->node.index + 1);
  return id_within(builder->arena, builder->id, number);
}

/* Early versions give a sub-agent no id, so its session is named after its first line. */
static ClaudeSession *session_of_line(Builder *builder, const ClaudeLine *line) {
  const ClaudeLine *parent = (const ClaudeLine *)line->node.parent;
  if (!line->is_sidechain) return builder->main;
  if (parent && parent->is_sidechain && (!line->agent || same_id(line->agent, parent->agent)))
    return parent->branch->session;
  const char *name = line->agent ? line->agent : id_of_line(builder, line);
  return claude_session_named(builder, id_within(builder->arena, builder->id, name));
}

static void add_spawn(Builder *builder, const ClaudeLine *caller, const char *child,
                      const char *call) {
  if (!call || map_get(&builder->spawned, child)) return;
  const Branch *end = &caller->branch->end;
  end->session->spawns =
      ARENA_NEW(builder->arena, Spawn, child, call, end->turn, end->session->spawns);
  end->session->family = builder->id;
  map_put(builder->arena, &builder->spawned, child, builder);
}

/* Links a sub-agent in this file to the earliest call that has its prompt and is not yet linked. */
static void match_delegation(Builder *builder, const ClaudeLine *prompt) {
  Delegation *earliest = NULL;
  Delegation *call = map_get(&builder->file->delegations, prompt->message->content.text.start);
  for (; call; call = call->next) {
    if (call->id && call->line->branch) earliest = call;
  }
  if (!earliest) return;
  add_spawn(builder, earliest->line, prompt->branch->end.session->id, earliest->id);
  earliest->id = NULL;
}

/* --fork-session names no parent, but it puts one `promptId` on every line that it copies. */
static const char *id_for_turn(Builder *builder, const ClaudeLine *line) {
  const char *id = line->prompt_id;
  if (line->kind == LINE_PROMPT && !line->is_sidechain && map_get(&builder->turn_ids, id))
    builder->main->output->origin = "";
  if (!id || line->is_sidechain || map_get(&builder->turn_ids, id)) id = line->message->claim.id;
  if (map_get(&builder->turn_ids, id)) id = id_within(builder->arena, id, "turn");
  map_put(builder->arena, &builder->turn_ids, id, builder);
  return id;
}

static void place_prompt(Builder *builder, ClaudeLine *line) {
  ClaudeLine *sibling = *line->siblings;
  Message *prompt = line->message;
  if (sibling && sibling->node.time == line->node.time) {
    /* Compaction can write a line again, under a new id. */
    if (text_equal(sibling->message->content.text, prompt->content.text)) {
      line->branch = sibling->branch;
      line->siblings = &sibling->prompt_below;
      return;
    }
    sibling = NULL;
  }
  if (sibling) line->branch = start_branch(builder, line->branch->session, sibling->message->after);
  if (!line->branch) return;
  if (line->is_sidechain && !line->branch->end.session->turns) match_delegation(builder, line);
  line->branch->command = NULL;
  Turn *turn =
      branch_prompt(builder->transcript, &line->branch->end, id_for_turn(builder, line), prompt);
  if (sibling) turn_derive(turn, sibling->message->turn);
  *line->siblings = line;
  line->siblings = &line->prompt_below;
}

/* The model has answered the branch's command, so the command becomes the prompt of a new turn. */
static void answer_command(Builder *builder, ClaudeBranch *branch) {
  Message *prompt = branch->command->message;
  Turn *turn = branch_start_turn(builder->transcript, &branch->end,
                                 id_for_turn(builder, branch->command), prompt->claim.time);
  branch->command = NULL;
  if (!turn) return;
  turn->prompt = prompt;
  turn->after = prompt->after;
  for (Message *since = branch->end.tip; since != prompt->after; since = since->after)
    since->turn = turn;
}

static void place_response(Builder *builder, ClaudeLine *line) {
  Reply *reply = line->reply;
  pieces_add(&reply->pieces, &line->piece);
  if (line->delegates) line->branch->end.session->family = builder->id;
  Message *message = line->message;
  if (reply->first) {
    Turn *turn = message->turn;
    if (turn && content_awaits_result(&line->piece.content)) turn->answered = false;
    if (turn && line->node.time > turn->end_time) turn->end_time = line->node.time;
  } else {
    reply->first = line;
    if (line->branch->command) answer_command(builder, line->branch);
    branch_append(&line->branch->end, message);
    if (message->turn) message->turn->outcome = NULL; /* it went on after an error or a stop */
  }
  line->siblings = &reply->first->prompt_below;
}

/* An earlier line of the response that `line` is part of, or NULL. The id alone does not tell, for
 * a gateway may give every response the same. Tool results can come between the lines of one
 * response, but its input never changes, and it does not go on past a prompt. */
static const ClaudeLine *line_of_same_response(Builder *builder, ClaudeLine *line) {
  const ClaudeSession *session = line->branch->session;
  const Reply *ours = line->reply;
  sqlite3_uint64 key =
      hash_number(hash_text(0, text_of(ours->id)), (sqlite3_uint64)line->node.time);
  const ClaudeLine *twin = map_get_hash(&builder->timed, key);
  const ClaudeLine *latest = map_get(&session->replies, ours->id);
  map_put_hash(builder->arena, &builder->timed, key, line);
  /* Compaction can write a line again, under a new id. */
  if (twin && line->node.time && text_equal(twin->piece.content.text, line->piece.content.text))
    return twin;
  if (!latest || latest->reply->inputs == session->inputs) return latest;
  const Reply *theirs = latest->reply;
  if (inputs_differ(ours->usage, theirs->usage)) return NULL;
  if (same_id(ours->request, theirs->request)) return latest;
  return theirs->prompts == session->prompts ? latest : NULL;
}

static void join_response(Builder *builder, ClaudeLine *line) {
  ClaudeSession *session = line->branch->session;
  const Reply *own = line->reply;
  const ClaudeLine *earlier = own->id ? line_of_same_response(builder, line) : NULL;
  if (earlier) {
    line->message = earlier->message;
    line->reply = earlier->reply;
    Response *usage = line->reply->usage;
    if (own->usage->inner) usage->inner = own->usage->inner;
    for (int kind = 0; kind < TOKEN_KINDS; kind++) {
      if (own->usage->tokens[kind] > usage->tokens[kind])
        usage->tokens[kind] = own->usage->tokens[kind];
    }
  }
  line->reply->inputs = session->inputs;
  line->reply->prompts = session->prompts;
  map_put(builder->arena, &session->replies, own->id, line);
}

/* Gives the message an id that is unique in the file. A gateway or damage can repeat one. */
static void name_message(Builder *builder, const ClaudeLine *line) {
  Message *message = line->message;
  if (line->reply && line->reply->first) return;
  bool copied = builder->ids_are_copies && line->copied_from;
  const char *line_id = copied ? line->copied_from : id_of_line(builder, line);
  if (line->reply && message->claim.id) message->mark = line_id;
  if (!message->claim.id) message->claim.id = line_id;
  while (map_get(&builder->message_ids, message->claim.id) && call_ok(builder->arena->call)) {
    if (message->mark && !message->provider_id) message->provider_id = message->claim.id;
    message->claim.id = id_within(builder->arena, message->claim.id, line_id);
  }
  map_put(builder->arena, &builder->message_ids, message->claim.id, message);
}

static void place_message(Builder *builder, ClaudeLine *line) {
  Branch *end = &line->branch->end;
  if (line->reply) join_response(builder, line);
  line->branch->session->inputs += !line->reply;
  line->branch->session->prompts += line->kind == LINE_PROMPT || line->kind == LINE_COMMAND;
  name_message(builder, line);
  if (line->kind == LINE_PROMPT) {
    place_prompt(builder, line);
  } else if (line->reply) {
    place_response(builder, line);
  } else {
    if (line->kind == LINE_RESULT) line->siblings = &line->prompt_below;
    if (line->kind == LINE_COMMAND) line->branch->command = line;
    if (line->outcome && end->turn && !line->branch->command) end->turn->outcome = line->outcome;
    /* An unanswered command, and its output, are in no turn. */
    Branch outside = {.session = end->session, .tip = end->tip};
    branch_append(line->branch->command ? &outside : end, line->message);
    end->tip = line->message;
  }
  if (line->branch && line->kind != LINE_CLIENT) line->branch->session->live = line->branch;
  if (line->branch) end->session->tip = line->branch->session->live->end.tip;
}

/* A line whose parent is missing goes at the end of the session's live branch. */
static void place_claude_code_line(Builder *builder, ClaudeLine *line) {
  const ClaudeLine *parent = (const ClaudeLine *)line->node.parent;
  ClaudeSession *session = session_of_line(builder, line);
  if (!session) return;
  if (!parent && line->node.parent_id) {
    notice_add(builder->transcript, line->number,
               "has a parent that is missing; it is put after the latest message");
  }
  if (is_side_log(line)) session->output->withdrawn = builder->main->output->is_aside = true;
  if (parent && parent->branch->session != session) parent = NULL;
  line->branch = parent ? parent->branch : session->live;
  line->siblings = parent          ? parent->siblings
                   : line->is_root ? &session->first_prompt
                                   : &line->orphans;
  if (line->spawned_agent) {
    add_spawn(builder, line, id_within(builder->arena, builder->id, line->spawned_agent),
              line->spawning_call);
  }
  if (line->message) place_message(builder, line);
}

static void complete_response(Builder *builder, const ClaudeLine *line, Response *usage) {
  Message *message = usage->message = line->message;
  Session *session = message ? line->branch->end.session : builder->main->output;
  if (message) message->content = pieces_join(builder->arena, line->reply->pieces);
  if (!session->time) session->time = line->node.time;
  response_add(session, usage, id_of_line(builder, line),
               message ? message->claim.time : line->node.time);
}

/* Only the path of <session>/subagents/agent-<id>.meta.json says which sub-agent it is about. */
static void add_noted_spawn(Transcript *transcript, const ClaudeFile *file) {
  Arena *arena = &transcript->arena;
  const char *root = part_of_path(transcript, "/", "/subagents/");
  const char *agent = part_of_path(transcript, "/agent-", ".meta.json");
  if (!root || !agent) return;
  Session *caller = session_add(
      transcript, file->calling_agent ? id_within(arena, root, file->calling_agent) : root);
  if (!caller) return;
  caller->spawns =
      ARENA_NEW(arena, Spawn, id_within(arena, root, agent), .tool_call = file->called_by);
  caller->family = root;
  caller->is_aside = true;
}

/* Whether each line's `forkedFrom` names the line that it copies, whose id we then use. Some forks
 * instead name the fork point on every line. */
static bool names_each_original(Node *const *nodes) {
  const char *first = ((const ClaudeLine *)nodes[0])->copied_from;
  const char *second = nodes[1] ? ((const ClaudeLine *)nodes[1])->copied_from : NULL;
  return first && second && strcmp(first, second) != 0;
}

void claude_code_finish(Transcript *transcript, void *state) {
  ClaudeFile *file = state;
  if (file->called_by) add_noted_spawn(transcript, file);
  Builder builder = {transcript, &transcript->arena, file, .id = own_session_id(transcript, file)};
  Node **nodes = tree_sort(builder.arena, &file->tree);
  builder.main = claude_session_named(&builder, builder.id);
  if (!nodes || !nodes[0] || !builder.main) return;
  builder.ids_are_copies = names_each_original(nodes);

  const char *summary = NULL;
  for (Node **node = nodes; *node && call_ok(builder.arena->call); node++) {
    place_claude_code_line(&builder, (ClaudeLine *)*node);
    const char *found = map_get(&file->summaries, (*node)->id);
    if (found) summary = found;
  }
  for (Node **node = nodes; *node && call_ok(builder.arena->call); node++) {
    const ClaudeLine *line = (const ClaudeLine *)*node;
    if (line->reply && line->reply->first == line)
      complete_response(&builder, line, line->reply->usage);
    if (line->side_call) complete_response(&builder, line, line->side_call);
  }

  Session *session = builder.main->output;
  if (session->messages) session->is_aside = false;
  session->title = file->custom_title ? file->custom_title : file->ai_title;
  if (!session->title) session->title = summary;
  if (session_descend(session, file->forked_from, "fork", true)) session->origin = NULL;
}
