-- Tests `hap lsp` through Neovim's own client, set up by the lines in docs/editors.md.
-- Run it from the repository's root, with `hap` on the PATH: nvim --clean --headless -l THIS_FILE

local PATIENCE_MS = 60000

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(load(manual:match("```lua\n(.-)```")))()
vim.o.swapfile = false

local STORY = {
  ["main.hap"] = [[
use em
use "cast/zoë b.hap"

event Knock(who)

/// Says hello.
production greet(who) { print("😀é {who}") }

agent Ann is Emotional {
  var coins = 2
  goal do { print("😀é"); greet(Zoë); feel(joy, coins) }
}
]],
  -- As a Windows editor might save it.
  ["cast/zoë b.hap"] = "\u{feff}" .. ([[
use "../main.hap"; production greet(who) when who == nil { }
agent Zoë {
  var hats = 1
  goal greet(Ann)
}
]]):gsub("\n", "\r\n"),
  ["sequel.hap"] = 'use "cast/zoë b.hap"\nagent Cy { goal greet(Zoë) }\n',
}
local PART = "cast/zoë b.hap"
local folder = ""

---@param expected any
---@param actual any
local function same(expected, actual)
  if not vim.deep_equal(expected, actual) then
    error(("expected %s\nbut got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

---@param what string
---@param condition fun(): boolean
local function await(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 20), "timed out waiting for " .. what)
end

---@return vim.lsp.Client?
local function client()
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end

---@param path string from the story's folder, or absolute
local function open(path)
  vim.cmd.edit(vim.fn.fnameescape(vim.startswith(path, "/") and path or folder .. "/" .. path))
  await("the server", function() return client() ~= nil end)
end

---@param buffer integer
---@return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

---@param old string
---@param new string
local function change(old, new)
  local text = text_of(0)
  local first, last = text:find(old, 1, true)
  assert(first and last, old)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text:sub(1, first - 1) .. new .. text:sub(last + 1), "\n"))
end

---Asks with the cursor where `$` stands in some text of the buffer.
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@param place string
---@param more? table
---@return any result
---@return string? refusal
local function ask(method, place, more)
  local before, after = place:match("^(.*)%$(.*)$")
  local offset = assert(text_of(0):find(before .. after, 1, true), place) + #before - 1
  local lines = vim.split(text_of(0):sub(1, offset), "\n")
  vim.o.virtualedit = "onemore"
  vim.api.nvim_win_set_cursor(0, { #lines, #lines[#lines] })
  local server = assert(client())
  local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, server.offset_encoding), more or {})
  local response = assert(server:request_sync(method, parameters, PATIENCE_MS, vim.api.nvim_get_current_buf()))
  return response.result, response.err and response.err.message
end

---Each as `file:line:text`, where the text is what Neovim finds in the range.
---@param locations lsp.Location[]
---@return string[]
local function places(locations)
  local function show(item)
    return ("%s:%d:%s"):format(vim.fs.basename(item.filename), item.lnum, item.text:sub(item.col, item.end_col - 1))
  end
  vim.iter(locations):each(function(location) vim.fn.bufload(vim.uri_to_bufnr(location.uri)) end)
  return vim.fn.sort(vim.tbl_map(show, vim.lsp.util.locations_to_items(locations, "utf-16"))) --[[@as string[] ]]
end

---@param place string
---@return table<string, boolean>
local function offered(place)
  local labels = {}
  for _, item in ipairs((ask("textDocument/completion", place))) do
    labels[item.label] = true
  end
  return labels
end

---@param buffer integer
---@param count integer
---@return vim.Diagnostic[]
local function errors(buffer, count)
  local function found() return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR }) end
  await(count .. " errors", function() return #found() == count end)
  return found()
end

---@type table<string, fun()>
local tests = {}

function tests.errors_come_and_go_while_typing()
  open("main.hap")
  change("greet(Zoë)", "gréet(Zoë)")
  local error = errors(0, 1)[1]
  same({ "gréet" }, vim.api.nvim_buf_get_text(0, error.lnum, error.col, error.end_lnum, error.end_col, {}))
  assert(error.message:find("did you mean `greet`", 1, true), error.message)
  change("event Knock(who)", "event Knock(who")
  errors(0, 2)
  change("event Knock(who", "event Knock(who)")
  change("gréet", "greet")
  errors(0, 0)
end

function tests.a_warning_is_no_error()
  open("main.hap")
  change("var coins = 2", "var coins = 2\n  production idle() { wait; print(1) }")
  await("a warning", function() return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN }) > 0 end)
  errors(0, 0)
end

function tests.an_edit_to_a_part_shows_in_the_closed_file_that_it_breaks()
  open(PART)
  change("agent Zoë", "agent Zed")
  local main = vim.fn.bufadd(folder .. "/main.hap")
  assert(errors(main, 1)[1].message:find("Zoë"))
  change("agent Zed", "agent Zoë")
  errors(main, 0)
end

function tests.hover_shows_doc_comments()
  open(PART)
  assert(ask("textDocument/hover", "goal gr$eet").contents.value:find("Says hello."))
  open("main.hap")
  assert(ask("textDocument/hover", "j$oy").contents.value:find("emotion joy"))
  assert(ask("textDocument/hover", "do { pr$int").contents.value:find("Writes a line"))
end

function tests.a_goal_leads_to_all_its_productions()
  open("main.hap")
  same({ "main.hap:7:greet", "zoë b.hap:1:greet" }, places((ask("textDocument/definition", "; $greet(Zoë)"))))
end

function tests.definitions_lead_into_a_library_and_on_from_there()
  open("main.hap")
  local found = ask("textDocument/definition", "j$oy")
  assert(places(found)[1]:match("^hierarchy.hap:%d+:joy$"))
  open(vim.uri_to_fname(found[1].uri))
  assert(places((ask("textDocument/definition", "joy is pos$itive")))[1]:match(":positive$"))
  same({}, vim.diagnostic.get(0))
end

function tests.references_cross_files_and_stories()
  open("main.hap")
  local found = ask("textDocument/references", "greet(Z$oë)", { context = { includeDeclaration = false } })
  same({ "main.hap:11:Zoë", "sequel.hap:2:Zoë" }, places(found))
end

function tests.rename_changes_every_file()
  open("main.hap")
  vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", "; gr$eet", { newName = "grüß" }), "utf-16")
  for name, text in pairs(STORY) do
    local expected = text:gsub("greet", "grüß"):gsub("\r", ""):gsub("\u{feff}", ""):gsub("\n$", "")
    same(expected, text_of(vim.fn.bufnr(folder .. "/" .. name)))
  end
end

function tests.a_rename_that_would_change_the_meaning_is_refused()
  open("main.hap")
  change("feel(joy, coins)", "let n = 1; feel(joy, coins + n)")
  local refusals = {
    { "let $n", "coins", "`coins`" },
    { "; gr$eet", "while", "cannot be a name" },
    { "; gr$eet", "a b", "cannot be a name" },
    { "f$eel", "sense", "built-in library" },
    { "var c$oins", "Zoë", "`Zoë`" },
  }
  for _, case in ipairs(refusals) do
    local edit, refusal = ask("textDocument/rename", case[1], { newName = case[2] })
    assert(edit == nil and refusal and refusal:find(case[3], 1, true), vim.inspect({ case, edit, refusal }))
  end
end

function tests.completion_knows_its_place_in_a_broken_file()
  open("main.hap")
  change("var coins = 2", "var coins = 2\n  production pay(price) {\n    let tip = 1\n    print(ti\n  }")
  local names = offered("print(ti$")
  for _, name in ipairs({ "tip", "price", "coins", "greet", "feel", "sqrt", "wait", "Zoë" }) do
    assert(names[name], name)
  end
  same({}, { names.hats, names.who })

  change("print(ti\n", "print(Zoë.\n")
  same({ hats = true }, offered("Zoë.$"))
  change("print(Zoë.\n", "em.\n")
  names = offered("  em.$")
  same({ true }, { names.feel, names.greet })
  change("  em.\n", "  greet(1) with \n")
  names = offered("with $")
  same({ true, true }, { names.priority, names.importance, names.greet })
end

function tests.the_outline_is_a_tree()
  open("main.hap")
  local outline = ask("textDocument/documentSymbol", "$use")
  same({ "Knock", "greet", "Ann" }, vim.tbl_map(function(symbol) return symbol.name end, outline))
  same("var coins = 2", outline[3].children[1].detail)
end

function tests.formatting_tidies_a_file_unless_it_is_broken()
  open("sequel.hap")
  local tidy = text_of(0)
  change("{ goal greet(Zoë) }", "{goal greet( Zoë )}")
  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
  same(tidy, text_of(0))
  change("(Zoë)", "(  Zoë")
  local broken = text_of(0)
  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
  same(broken, text_of(0))
end

function tests.words_are_coloured_by_meaning()
  open("main.hap")
  ---@param word string
  ---@return string?
  local function colour(word)
    local column = assert(vim.fn.getline(11):find(word, 1, true)) - 1
    return vim.tbl_get(vim.lsp.semantic_tokens.get_at_pos(0, 10, column) or {}, 1, "type")
  end
  await("colours", function() return colour("goal") ~= nil end)
  local colours = vim.tbl_map(colour, { "do", "é", "greet", "Zoë", "coins" })
  same({ "keyword", "string", "function", "type", "property" }, colours)
end

local failures = 0
for name, test in vim.spairs(tests) do
  folder = vim.fn.resolve(vim.fn.tempname())
  vim.fn.mkdir(folder .. "/cast", "p")
  for path, text in pairs(STORY) do
    vim.fn.writefile(vim.split(text, "\n"), folder .. "/" .. path, "b")
  end
  local passed, fault = xpcall(test, debug.traceback)
  io.write(passed and "ok      " or "FAILED  ", name, "\n", passed and "" or fault .. "\n")
  failures = failures + (passed and 0 or 1)

  vim.cmd("silent %bwipeout!")
  vim.iter(vim.lsp.get_clients()):each(function(server) server:stop() end)
  await("the server to stop", function() return #vim.lsp.get_clients() == 0 end)
end
vim.cmd.cquit({ count = math.min(failures, 1) })
