local e = require("editor")

local tests = {}

function tests.a_typed_mistake_is_shown_fixed_and_cleared()
  local buffer = e.open_scene({ 'self.add_child(Timer(name="😀時計", duration=2.0))' })
  local before, place = e.lines(buffer), e.go_to("duration")
  e.type("ciwduraton<Esc>")
  e.becomes({ "unknown-kwarg" }, e.codes, buffer)
  local finding = vim.diagnostic.get(buffer)[1]
  e.equal({ finding.lnum + 1, finding.col }, place)

  local pick, labels = e.picker("gra")
  pick(labels[1])
  e.becomes(before, e.lines, buffer)
  e.becomes({}, e.codes, buffer)
end

function tests.a_fix_chosen_after_more_typing_is_refused()
  local buffer = e.open_scene({ "self.add_child(Timer(duraton=2.0))" })
  e.becomes({ "unknown-kwarg" }, e.codes, buffer)
  e.go_to("duraton")
  local pick, labels = e.picker("gra")

  e.type("ggO# a new first line<Esc>")
  local typed, resolved = e.lines(buffer), false
  vim.api.nvim_create_autocmd("LspRequest", {
    callback = function(event)
      local request = event.data.request
      resolved = resolved or (request.method == "codeAction/resolve" and request.type == "complete")
    end,
  })
  pick(labels[1])
  e.eventually("the fix is resolved", function()
    return resolved
  end)
  e.equal(e.lines(buffer), typed)
end

function tests.the_fix_command_applies_every_safe_fix()
  local buffer = e.open_scene({
    'self.add_child(Timer(name="😀", duraton=2.0))',
    "self.add_child(Timer(one_shto=True))",
  })
  e.type(":Scenelens fix<CR>")
  e.becomes('self.add_child(Timer(name="😀", duration=2.0))', e.line(7), buffer)
  e.equal(e.line(8)(buffer), "self.add_child(Timer(one_shot=True))")
  e.type(":Scenelens fix<CR>")
  e.is_told("no safe fixes")
end

function tests.an_unsaved_neighbour_updates_open_and_unopened_scenes()
  local root = e.project({
    ["main.py"] = e.USER_OF_ENEMY,
    ["level.py"] = e.USER_OF_ENEMY,
    ["enemy.py"] = e.ENEMY,
  })
  local main = e.open(root .. "/main.py")
  e.open(root .. "/enemy.py")
  e.type("G^ciwpace<Esc>")
  e.becomes({ "unknown-kwarg" }, e.codes, main)
  e.becomes({ "unknown-kwarg" }, e.codes, vim.fn.bufadd(root .. "/level.py"))
  e.type("u")
  e.becomes({}, e.codes, main)
end

function tests.a_change_on_disk_shows_without_a_keystroke()
  local root = e.project({
    ["main.py"] = e.USER_OF_ENEMY,
    ["enemy.py"] = { "from simvx.core import Node", "class Enemy(Node): ..." },
  })
  local main = e.open(root .. "/main.py")
  e.becomes({ "unknown-kwarg" }, e.codes, main)
  e.write(root .. "/enemy.py", e.ENEMY)
  e.becomes({}, e.codes, main)
end

return tests
