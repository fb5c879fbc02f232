-- With this folder's parent on 'runtimepath', `vim.lsp.enable("scenelens")` starts the server.

local PROJECT_MARKERS = { "simvx.toml", "fbproject.toml", "an.toml" }
local OTHER_MARKERS = { "scenelens.toml", "pyproject.toml", ".git" }

--- Of TOML, JSON and Markdown files, only those whose paths end like this are served.
local ENDINGS = {
  "/simvx.toml",
  "/.simvx/config.json",
  "/fbproject.toml",
  ".fbspr",
  ".fbmat",
  ".fbsheet",
  ".fbanim",
  ".fbtiles",
  "/scene.json",
  "/scene.md",
}

local function is_served(buffer)
  local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer), { expand_env = false })
  return vim.bo[buffer].filetype == "python" or vim.iter(ENDINGS):any(function(ending)
    return vim.endswith(path, ending)
  end)
end

local function root_dir(buffer, attach)
  if is_served(buffer) then
    local root = vim.fs.root(buffer, PROJECT_MARKERS) or vim.fs.root(buffer, OTHER_MARKERS)
    -- The whole root is checked, and a home folder may be a repository of dotfiles.
    attach(root ~= vim.fs.normalize("~") and root or nil)
  end
end

---@type vim.lsp.Config
return {
  cmd = { "scenelens", "server" },
  filetypes = { "python", "toml", "json", "jsonc", "markdown" },
  root_dir = root_dir,
  before_init = function(params)
    -- Have findings pushed. Neovim pulls a buffer's when that buffer changes, but not when its imports do.
    params.capabilities.textDocument.diagnostic = nil
  end,
  on_exit = function(code, signal, client_id)
    require("scenelens.restart").after_exit(code, signal, client_id)
  end,
}
