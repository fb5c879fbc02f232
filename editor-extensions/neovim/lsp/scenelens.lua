-- With this folder's parent on 'runtimepath', `vim.lsp.enable("scenelens")` starts the server.

--- Asked to refresh, Neovim pulls only the workspace's findings and discards those of open buffers. Pull these too,
--- so that an edit in one file shows in the files that depend on it.
---@type lsp.Handler
local function refresh(err, result, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if client and not err then
    for buffer in pairs(client.attached_buffers) do
      local params = { identifier = "scenelens", textDocument = { uri = vim.uri_from_bufnr(buffer) } }
      client:request("textDocument/diagnostic", params, nil, buffer)
    end
  end
  return vim.lsp.handlers["workspace/diagnostic/refresh"](err, result, context)
end

local ROOT_MARKERS = { "simvx.toml", "fbproject.toml", "an.toml", "scenelens.toml", "pyproject.toml", ".git" }

--- Of TOML and JSON files, only the engine's two are served.
local function root_dir(buffer, attach)
  local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
  local is_project_file = vim.endswith(path, "/simvx.toml") or vim.endswith(path, "/.simvx/config.json")
  if is_project_file or vim.bo[buffer].filetype == "python" then
    attach(vim.fs.root(buffer, ROOT_MARKERS))
  end
end

---@type vim.lsp.Config
return {
  cmd = { "scenelens", "server" },
  filetypes = { "python", "toml", "json" },
  root_dir = root_dir,
  handlers = { ["workspace/diagnostic/refresh"] = refresh },
  on_init = function(client)
    -- Neovim never asks for the findings of unopened files by itself.
    if client:supports_method("workspace/diagnostic") then
      vim.lsp.buf.workspace_diagnostics({ client_id = client.id })
    end
  end,
}
