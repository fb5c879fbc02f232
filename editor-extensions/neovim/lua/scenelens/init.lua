--- The plugin's interface. Each function but `setup` is also a `:Scenelens` command.
local M = {}

---@class scenelens.Options
---@field cmd? string[] The server's command line
---@field python? string The environment that holds the engine
---@field format_on_save? boolean
---@field canonical? boolean Whether formatting goes on to the emitter's spelling

local START_MS = 1000
local OPTION_TYPES = { cmd = "table", python = "string", format_on_save = "boolean", canonical = "boolean" }

---@param options? scenelens.Options
function M.setup(options)
  assert(vim.fn.has("nvim-0.11") == 1, "scenelens needs Neovim 0.11 or later")
  options = options or {}
  for name, value in pairs(options) do
    vim.validate(name, value, OPTION_TYPES[name] or error(("scenelens has no option `%s`"):format(name), 2))
  end
  -- A plugin manager may put this folder on 'runtimepath' after Neovim has loaded its plugins.
  vim.cmd.runtime("plugin/scenelens.lua")
  local settings = {
    python = options.python and vim.fs.normalize(options.python),
    formatOnSave = options.format_on_save,
    canonical = options.canonical,
  }
  vim.lsp.config("scenelens", { cmd = options.cmd, settings = next(settings) and { scenelens = settings } })
  for _, client in ipairs(vim.lsp.get_clients({ name = "scenelens" })) do
    client.settings = vim.lsp.config.scenelens.settings or {}
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
  vim.lsp.enable("scenelens")
end

--- The scene that the user means: in one of our windows, the one that it shows.
local function source()
  local buffer = vim.b.scenelens_source or vim.api.nvim_get_current_buf()
  -- As in `nvim main.py +"Scenelens inspect"`, the server may still be starting.
  vim.wait(START_MS, function()
    return vim.bo[buffer].filetype ~= "python" or require("scenelens.server").client(buffer) ~= nil
  end, 10)
  return buffer
end

function M.tree()
  require("scenelens.tree").toggle()
end

function M.inspect()
  require("scenelens.inspector").open_at_cursor(source())
end

function M.diff()
  require("scenelens.diff").open(source())
end

function M.canonicalise()
  require("scenelens.server").run_action(source(), "source.canonical.scenelens", "There is nothing to respell.")
end

function M.fix()
  require("scenelens.server").run_action(source(), "source.fixAll.scenelens", "There are no safe fixes.")
end

function M.sync()
  require("scenelens.server").run_action(source(), "source.sync.scenelens", "There are no live changes.")
end

function M.restart()
  require("scenelens.restart").all()
end

function M.log()
  vim.cmd.split({ vim.fn.fnameescape(require("vim.lsp.log").get_filename()) })
  vim.cmd("$")
end

return M
