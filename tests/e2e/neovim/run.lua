local editor = require('editor')
local told = {}
vim.lsp.handlers['window/showMessage'] = function(_, params)
  table.insert(told, params.message)
end

local function expect_message(expected)
  editor.wait(expected, function()
    return #told > 0
  end)
  local message = table.remove(told, 1)
  assert(message == expected, message)
end

local function act(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == title
    end,
  })
end

local function lens(title)
  local found
  editor.wait('the lens ' .. title, function()
    found = vim.iter(editor.ask('textDocument/codeLens')):find(function(each)
      return each.command.title == title
    end)
    return found ~= nil
  end)
  vim.lsp.get_clients({ bufnr = 0, name = 'utf' })[1]:exec_cmd(found.command)
end

editor.open(arg[1])
editor.wait_for_diagnostic('missing-contract')
lens('Run')
expect_message('utf: test_adds failed: assert 5 == 4')
local failure = editor.wait_for_diagnostic('failing')
assert(failure.lnum == 5 and failure.col == 4, vim.inspect(failure))

vim.fn.setline(6, '    assert sum([2, 3]) == 5')
editor.wait('the failure to go', function()
  return not editor.diagnostic('failing')
end)
vim.cmd.write()
act(6, 'Run this test')
expect_message('utf: test_adds passed')

act(10, 'Run this test')
lens('Stop')
expect_message('utf: Running test_waits: stopped')
