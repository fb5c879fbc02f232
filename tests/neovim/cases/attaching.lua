local e = require("editor")

local tests = {}

function tests.the_engines_project_files_are_served_and_no_others()
  local root = e.project({
    ["simvx.toml"] = { "[input]", 'jump = ["spacebar"]' },
    [".simvx/config.json"] = { '{"physics_backend": "builtin"}' },
  })
  local others = vim.tbl_map(e.edit, { root .. "/other.toml", root .. "/config.json", root .. "/README.md" })
  local manifest, client = e.open(root .. "/simvx.toml")
  e.becomes({ "toml-bad-binding" }, e.codes, manifest)
  local settings, same = e.open(root .. "/.simvx/config.json")
  e.becomes({ "json-ignored-key" }, e.codes, settings)
  e.equal(same.id, client.id)
  e.equal(vim.tbl_filter(e.client, others), {})
end

function tests.a_file_in_no_project_is_served()
  local path = vim.fn.tempname() .. "/loose.py"
  e.write(path, e.scene({ "self.add_child(Timer(duraton=2.0))" }))
  e.becomes({ "unknown-kwarg" }, e.codes, (e.open(path)))
end

function tests.freebody_assets_are_served()
  local root = e.project({
    ["fbproject.toml"] = { 'name = "Pond"', 'assets = "assets"', 'code = "code"', 'main_file = "main.py"' },
    ["assets/plain.fbmat"] = { 'filter = "nearest"' },
    ["assets/frog.fbspr"] = { 'image = "frog.png"', 'material = "plain.fbmat"' },
  }, "fbproject.toml")
  local sprite, client = e.open(root .. "/assets/frog.fbspr")
  e.equal({ vim.bo[sprite].filetype, client.root_dir }, { "toml", root })
  e.eventually("the missing picture is reported", function()
    return vim.iter(vim.diagnostic.get(sprite)):find(function(finding)
      return finding.message:find("frog.png", 1, true)
    end)
  end)
  e.equal(select(2, e.open(root .. "/fbproject.toml")).id, client.id)
end

function tests.stage_documents_are_served_and_shown_as_trees()
  local path = ".an/preview/runtime/scene.json"
  local root = e.project({
    [path] = {
      '{"scene": {"name": "root", "children": [',
      '  {"name": "😀", "children": [{"name": "arm"}]},',
      '  {"name": "lamp"}]},',
      ' "animations": {"a": {"channels": [{"target": "lamb", "property": "alpha"}]}},',
      ' "timeline": {"tracks": [{"clips": [{"animation_id": "a"}]}]}}',
    },
  }, "an.toml")
  local _, client = e.open(root .. "/scene.md")
  local document, same = e.open(root .. "/" .. path)
  e.equal(same.id, client.id)
  e.becomes({ "stage-unknown-target" }, e.codes, document)

  e.type(":Scenelens tree<CR><C-w>l")
  local expected = { "root camera", "├ 😀 container", "│ └ arm container", "└ lamp container" }
  e.becomes(expected, e.lines, (e.shown("scenelens-tree")))
  e.type("3Gd")
  e.is_told("edited there")
  e.type("<CR>")
  assert(vim.api.nvim_get_current_line():sub(vim.fn.col(".")):find('^"?arm'))
end

return tests
