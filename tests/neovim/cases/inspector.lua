local e = require("editor")

local tests = {}

local function inspect(statements, text)
  local buffer, root = e.open_scene(statements)
  e.go_to(text)
  e.type(":Scenelens inspect<CR>")
  e.shown("scenelens-inspector")
  return buffer, root
end

--- The words of a property's line, after its name.
local function row(name)
  for _, line in ipairs(e.lines((e.shown("scenelens-inspector")))) do
    local rest = line:match("^%s+" .. name .. "%s+(.-)%s*$")
    if rest then
      return (rest:gsub("%s+", " "))
    end
  end
end

local function press(name, keys)
  e.go_to("  " .. name .. " ")
  e.type(keys)
end

function tests.an_edit_reaches_the_file_and_is_one_undo_step()
  local buffer, root = inspect({ 'self.add_child(Node2D(name="😀時", position=Vec2(1.0, 2.0)))  # kept' }, "Node2D(name")
  local before = e.lines(buffer)
  e.equal(row("position"), "(1, 2)")
  press("position", "<CR>")
  e.answer("1, 7.5")
  e.becomes("(1, 7.5)", row, "position")
  e.type("u")
  e.equal(e.lines(buffer), before)
  e.type("<C-r>q")
  vim.cmd.write()
  local saved = vim.fn.readfile(root .. "/main.py")
  e.equal(saved[7], '        self.add_child(Node2D(name="😀時", position=Vec2(1.0, 7.5)))  # kept')
end

function tests.each_type_has_a_fitting_editor_and_can_be_reset()
  local buffer = inspect({ "self.add_child(Sprite2D())" }, "Sprite2D()")
  local function sets(name, shown, keyword)
    e.becomes(shown, row, name)
    e.equal(e.line(7)(buffer), ("self.add_child(Sprite2D(%s=%s))"):format(name, keyword))
    e.type("x")
    e.becomes("self.add_child(Sprite2D())", e.line(7), buffer)
    e.eventually("the default is shown", function()
      return row(name) ~= shown
    end)
  end
  press("visible", "<CR>")
  sets("visible", "False", "False")
  press("z_index", "<CR>")
  e.answer("3")
  sets("z_index", "3 -4096 to 4096", "3")
  press("colour", "<CR>")
  e.answer("#ff000080")
  sets("colour", "(1, 0, 0, 0.502) ██", "(1.0, 0.0, 0.0, 0.502)")
  e.go_to("  filter ")
  e.picker("<CR>")('"nearest"')
  sets("filter", '"nearest"', '"nearest"')
end

function tests.a_bad_value_or_an_expression_is_left_alone()
  local buffer = inspect({ "delay = 2.0", 'self.add_child(Timer(name="😀", duration=delay * 2))' }, "Timer(name")
  local before = e.lines(buffer)
  e.equal(row("duration"), "delay * 2 expression")
  press("name", "<CR>")
  e.answer("")
  press("duration", "<CR>")
  e.is_told("Edit `duration` in the source")
  e.equal(vim.api.nvim_get_current_line():sub(vim.fn.col(".")), "delay * 2))")
  e.becomes(1, vim.fn.winnr, "$")
  e.equal(e.lines(buffer), before)

  buffer = inspect({ "self.add_child(Node2D())" }, "Node2D()")
  press("position", "<CR>")
  e.answer("1, two")
  e.is_told("`position` takes x, y")
  e.equal(e.line(7)(buffer), "self.add_child(Node2D())")
end

function tests.an_unsaved_live_value_warns_shows_and_is_written()
  local buffer, root = e.open_scene({ 'self.add_child(Node2D(name="塔😀", position=Vec2(1.0, 2.0)))' })
  local source = table.concat(e.lines(buffer), "\n") .. "\n"
  local tower = { id = 2, class = "Node2D", name = "塔😀", parent = 1, values = { position = { vec = { 1, 2 } } } }
  tower.current = { values = { position = { vec = { 5, 2 } } } }
  e.type(":Scenelens tree<CR>")
  local tree = e.shown("scenelens-tree")
  e.becomes("└ 塔😀 Node2D", e.line(2), tree)
  e.write(root .. "/.simvx/live/main.py.json", {
    vim.json.encode({
      version = 1,
      scene = "main.py",
      source = { length = #source, sha256 = vim.fn.sha256(source) },
      process = vim.uv.os_getpid(),
      nodes = { { id = 1, class = "Main", name = "Main", children = { 2 } }, tower },
    }),
  })
  e.becomes({ "unsaved-value" }, e.codes, buffer)
  e.becomes("└ 塔😀 ● W Node2D", e.line(2), tree)

  e.go_to("Node2D(name")
  e.type(":Scenelens inspect<CR>")
  e.equal({ row("position"), row("live") }, { "(1, 2) unsaved", "(5, 2)" })
  e.type(":Scenelens sync<CR>")
  e.becomes('self.add_child(Node2D(name="塔😀", position=Vec2(5.0, 2.0)))', e.line(7), buffer)
  e.becomes({}, e.codes, buffer)
  e.becomes("(5, 2)", row, "position")
end

function tests.another_file_keeps_the_rest_of_a_texture()
  local function statement(path)
    return ('self.add_child(Sprite2D(texture=Texture("%s", filter="nearest")))'):format(path)
  end
  local root = e.project({ ["main.py"] = e.scene({ statement("a.png") }, "from simvx.core import Texture") })
  local buffer = e.open(root .. "/main.py")
  e.type("7G:Scenelens inspect<CR>")
  e.shown("scenelens-inspector")
  press("texture", "<CR>")
  e.becomes("a.png", function()
    return vim.fn.getcmdline()
  end)
  e.answer("b.png")
  e.becomes(statement("b.png"), e.line(7), buffer)
end

function tests.the_inspector_closes_when_an_undo_puts_another_node_in_its_place()
  e.open_scene({ 'self.add_child(Timer(name="A"))', 'self.add_child(Timer(name="B"))' })
  e.type("7G:move +1<CR>")
  e.go_to('Timer(name="A")')
  e.type(":Scenelens inspect<CR>")
  e.equal(row("name"), '"A"')
  press("name", "<CR>")
  e.answer("C")
  e.becomes('"C"', row, "name")
  e.type("u")
  e.becomes('"A"', row, "name")
  e.type("u")
  e.becomes(1, vim.fn.winnr, "$")
end

return tests
