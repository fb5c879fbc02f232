-- The configuration of the Neovim that runs one test. The test is a coroutine beside the ordinary main loop, so its
-- keys, prompts and events are a user's.

local folder = vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))
package.path = folder .. "/?.lua;" .. package.path
local editor = require("editor")

-- The shipped configuration finds `scenelens` on PATH.
local bin = vim.fn.tempname()
vim.fn.mkdir(bin)
assert(vim.uv.fs_symlink(vim.env.SCENELENS, bin .. "/scenelens"))
vim.env.PATH = bin .. ":" .. vim.env.PATH

vim.o.columns, vim.o.lines = 140, 60
vim.opt.runtimepath:append(editor.plugin)
vim.lsp.config("*", { capabilities = { general = { positionEncodings = { vim.env.TEST_ENCODING } } } })
vim.lsp.enable("scenelens")

vim.notify = function(message)
  table.insert(editor.messages, message)
end

local function test()
  dofile(vim.env.TEST_FILE)[vim.env.TEST_NAME]()
  local said = vim.fn.execute("messages")
  assert(not said:find("%.lua:%d+:"), said)
end

vim.api.nvim_create_autocmd("VimEnter", {
  callback = vim.schedule_wrap(coroutine.wrap(function()
    local passed, failure = xpcall(test, debug.traceback)
    io.stdout:write(passed and "passed" or ("%s\n%s"):format(failure, editor.describe()))
    io.stdout:flush()
    os.exit(passed and 0 or 1)
  end)),
})
