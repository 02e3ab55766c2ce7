module Rootcrate
  module Billing
    module Prices
      PENCE = { "small" => 1400, "medium" => 1900, "large" => 2600 }.freeze
    end
  end
end
