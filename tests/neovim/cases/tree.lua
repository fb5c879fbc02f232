local e = require("editor")

local tests = {}

local STATEMENTS = {
  'tower = self.add_child(Node2D(name="塔😀"))',
  'tower.add_child(Node2D(name="Gun"))',
  'self.add_child(Timer(name="Clock"))',
}
local TREE = { "Main", "├ 塔😀 Node2D", "│ └ Gun Node2D", "└ Clock Timer" }

--- Returns the scene's buffer, then the tree's buffer and window. The cursor stays in the scene.
local function open_tree(statements)
  local buffer = e.open_scene(statements)
  e.type(":Scenelens tree<CR>")
  return buffer, e.shown("scenelens-tree")
end

local function enter_at(name)
  vim.api.nvim_set_current_win(select(2, e.shown("scenelens-tree")))
  e.go_to(name)
end

local function row_of(window)
  return vim.api.nvim_win_get_cursor(window)[1]
end

function tests.the_tree_follows_the_cursor_and_reveals_the_source()
  local buffer, tree, window = open_tree({
    'self.add_child(Node2D(name="😀😀😀😀😀😀")).add_child(Timer(name="A")).add_child(Timer(name="B"))',
  })
  e.becomes({ "Main", "└ 😀😀😀😀😀😀 Node2D", "  └ A Timer", "    └ B Timer" }, e.lines, tree)
  e.type('/"A"<CR>')
  e.becomes(3, row_of, window)
  e.type('/"B"<CR>')
  e.becomes(4, row_of, window)

  local place = e.go_to('Timer(name="A")')
  e.type("gg")
  enter_at("A Timer")
  e.type("<CR>")
  e.equal({ vim.api.nvim_get_current_buf(), vim.api.nvim_win_get_cursor(0) }, { buffer, place })
  e.type(":Scenelens tree<CR>")
  e.equal(vim.fn.winnr("$"), 1)
end

function tests.the_tree_follows_typing_with_badges_and_doubts()
  local _, tree = open_tree(STATEMENTS)
  e.becomes(TREE, e.lines, tree)
  e.go_to('"Gun"')
  e.type("f)i, postion=None<Esc>Goif input():<CR>self.add_child(Timer(name=input()))<Esc>")
  e.becomes({ "Main", "├ 塔😀 Node2D", "│ └ Gun E Node2D", "├ Clock Timer", "└ ? (maybe) Timer" }, e.lines, tree)
end

function tests.the_tree_follows_the_class_and_the_file()
  local lines = vim.list_extend(e.scene(STATEMENTS), { "", "class Other(Timer): ..." })
  local root = e.project({ ["main.py"] = lines, ["plain.py"] = { "x = 1" } })
  e.open(root .. "/main.py")
  e.type("7G:Scenelens tree<CR>")
  local tree = e.shown("scenelens-tree")
  e.becomes(TREE, e.lines, tree)
  e.type("G")
  e.becomes({ "Other" }, e.lines, tree)
  e.open(root .. "/plain.py")
  e.becomes({ "The file defines no node class." }, e.lines, tree)
end

function tests.a_half_typed_line_leaves_the_tree_standing()
  local _, tree, window = open_tree(STATEMENTS)
  local function is_out_of_date()
    return vim.wo[window].winbar:find("out of date") ~= nil
  end
  e.becomes(TREE, e.lines, tree)
  e.type("Goself.add_child(Timer(")
  e.becomes(true, is_out_of_date)
  e.equal(e.lines(tree), TREE)
  e.type("))<Esc>")
  e.becomes("└ Timer", e.line(5), tree)
  e.equal(is_out_of_date(), false)
end

function tests.nodes_are_renamed_added_moved_and_deleted_each_as_one_undo_step()
  local buffer, tree = open_tree(STATEMENTS)
  local before = e.lines(buffer)
  enter_at("Gun")
  e.type("y")
  e.equal(vim.fn.getreg('"'), "塔😀/Gun")

  e.type("r")
  e.answer("Cannon")
  e.becomes("│ └ Cannon Node2D", e.line(3), tree)
  enter_at("Clock")
  e.picker("a")("Node3D")
  e.becomes("└ Node3D", e.line(5), tree)
  enter_at("Cannon")
  local pick, parents = e.picker("m")
  e.equal(parents, { "Main", "Clock", "Clock/Node3D" })
  pick("Main")
  e.becomes(true, function()
    return e.lines(tree)[3]:find("^├ ") ~= nil
  end)
  enter_at("Clock")
  e.type("d")
  e.becomes({ "Main", "├ 塔😀 Node2D", "└ Cannon Node2D" }, e.lines, tree)

  e.type("uuu")
  e.equal(e.line(8)(buffer), 'tower.add_child(Node2D(name="Cannon"))')
  e.type("u")
  e.equal(e.lines(buffer), before)
  e.becomes(TREE, e.lines, tree)
end

function tests.any_class_can_be_added_with_completion()
  local buffer, tree = open_tree({})
  enter_at("Main")
  -- Scheduled, since a prompt returns only once it is answered.
  vim.schedule_wrap(e.picker("a"))("Another class")
  e.answer("PointLight2\t")
  e.becomes({ "Main", "└ PointLight2D" }, e.lines, tree)
  assert(e.lines(buffer)[1]:find("PointLight2D"), "it is not imported")
end

function tests.the_tree_goes_with_the_last_files_window()
  vim.cmd.tabnew()
  open_tree(STATEMENTS)
  e.type(":split<CR>:quit<CR>")
  e.equal(vim.fn.winnr("$"), 2)
  e.type(":quit<CR>")
  e.equal({ vim.fn.tabpagenr("$"), vim.fn.winnr("$") }, { 1, 1 })
  e.type(":Scenelens tree<CR>")
  e.becomes({ "Open a scene to see its tree." }, e.lines, (e.shown("scenelens-tree")))
end

function tests.a_rename_says_which_other_files_it_changed()
  local root = e.project({
    ["main.py"] = e.scene({ "self.add_child(Gun())", 'self.add_child(Timer(name="Clock"))' }, "from gun import Gun"),
    ["gun.py"] = {
      "from simvx.core import Node",
      "class Gun(Node):",
      "    def on_update(self, dt):",
      '        self.node_at("../Clock")',
    },
  })
  e.open(root .. "/main.py")
  e.type(":Scenelens tree<CR>")
  enter_at("Clock")
  e.type("r")
  e.answer("Watch")
  e.is_told("gun.py")
  e.equal(e.line(4)(vim.fn.bufadd(root .. "/gun.py")), 'self.node_at("../Watch")')
end

function tests.a_refused_change_gives_its_reason()
  local buffer = open_tree({ 'clock = self.add_child(Timer(name="Clock"))', "print(clock)" })
  local before = e.lines(buffer)
  enter_at("Clock")
  e.type("d")
  e.is_told("Line 8 still uses `Clock`")
  e.equal(e.lines(buffer), before)
end

function tests.a_name_that_looks_like_markup_stays_text()
  local name = "<img onerror=alert(1)>%{1+1}`x`"
  local buffer, tree = open_tree({
    ('self.add_child(Node2D(name="%s"))'):format(name),
    'self.add_child(Node(name="a\\nb"))',
  })
  e.becomes({ "Main", "├ " .. name .. " Node2D", "└ a\\nb Node" }, e.lines, tree)

  e.go_to("Node2D(name")
  e.type("K")
  local hover, hover_window = e.shown("markdown")
  local text = table.concat(e.lines(hover), "\n")
  assert(text:find("onerror", 1, true), text)
  local parser = vim.treesitter.get_string_parser(text, "markdown")
  parser:parse(true)
  parser:for_each_tree(function(syntax)
    assert(not syntax:root():sexpr():find("html"), text)
  end)
  vim.api.nvim_win_close(hover_window, true)

  e.type(":Scenelens inspect<CR>")
  local _, window = e.shown("scenelens-inspector")
  e.equal(vim.api.nvim_win_get_config(window).title[1][1], (" %s · Node2D "):format(name))
  e.type("<CR>")
  e.answer('"); import os; ("')
  e.becomes([[self.add_child(Node2D(name="\"); import os; (\""))]], e.line(7), buffer)
end

function tests.a_row_that_a_changed_prefab_has_shifted_edits_no_other_node()
  local prefab = { "from simvx.core import Node", "class Gun(Node):", "    def on_ready(self):", "        pass" }
  local statements = { "self.add_child(Gun())", 'self.add_child(Node(name="A"))', 'self.add_child(Node(name="B"))' }
  local root = e.project({ ["main.py"] = e.scene(statements, "from gun import Gun"), ["gun.py"] = prefab })
  local buffer, client = e.open(root .. "/main.py")
  e.type(":Scenelens tree<CR>")
  enter_at("B Node")
  local pick = e.picker("a")
  prefab[4] = '        self.add_child(Node(name="Barrel"))'
  e.write(root .. "/gun.py", prefab)
  e.becomes(5, function()
    local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
    local answer = client:request_sync("scenelens/sceneTree", params, 1000, buffer)
    return #(vim.tbl_get(answer or {}, "result", "nodes") or {})
  end)
  pick("Node")
  e.is_told("The scene has changed")
  e.equal(e.lines(buffer), e.scene(statements, "from gun import Gun"))
  enter_at("Barrel")
  enter_at("B Node")
  e.type("d")
  e.becomes(e.scene({ statements[1], statements[2] }, "from gun import Gun"), e.lines, buffer)
end

-- Neovim gives the reloaded text the version of the old.
function tests.a_choice_made_after_a_reload_moves_no_other_node()
  local buffer = open_tree(STATEMENTS)
  enter_at("Clock")
  local pick = e.picker("m")
  local reloaded = e.scene({ STATEMENTS[1], STATEMENTS[2], 'self.add_child(Timer(name="Alarm"))', STATEMENTS[3] })
  e.write(vim.api.nvim_buf_get_name(buffer), reloaded)
  e.type("<C-w>p:edit<CR>")
  e.becomes("├ Alarm Timer", e.line(4), (e.shown("scenelens-tree")))
  pick("塔😀")
  e.is_told("has changed")
  e.equal(e.lines(buffer), reloaded)
end

return tests
