def packing_list(items)
  items = items.reject { |item| item[:price].zero? }
  items.map { |item| item[:name] }
end
