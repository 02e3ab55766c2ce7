def recipients(lists)
  lists.flatten
end
