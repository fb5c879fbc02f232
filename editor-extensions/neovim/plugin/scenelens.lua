-- FreeBodyEngine's assets are TOML.
vim.filetype.add({
  extension = { fbspr = "toml", fbmat = "toml", fbsheet = "toml", fbanim = "toml", fbtiles = "toml" },
})

local COMMANDS = { "canonicalise", "diff", "fix", "inspect", "log", "restart", "sync", "tree" }

vim.api.nvim_create_user_command("Scenelens", function(call)
  local command = call.args == "" and "tree" or vim.trim(call.args)
  if vim.list_contains(COMMANDS, command) then
    require("scenelens")[command]()
  else
    require("scenelens.ui").warn(("There is no command `%s`. Try %s."):format(command, table.concat(COMMANDS, ", ")))
  end
end, {
  desc = "The scene tree, the inspector and scenelens's other commands",
  nargs = "?",
  bar = true,
  complete = function(typed)
    return vim.tbl_filter(function(command)
      return vim.startswith(command, typed)
    end, COMMANDS)
  end,
})
