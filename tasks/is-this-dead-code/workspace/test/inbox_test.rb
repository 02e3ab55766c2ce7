require "minitest/autorun"
require "tallyho"

class InboxTest < Minitest::Test
  def setup
    @invoice = Tallyho::Invoice.new(41, 12_050, false)
    @inbox = Tallyho::Inbox.new(Tallyho::Matcher.new([@invoice]))
  end

  def test_a_spreadsheet_pays_an_invoice
    @inbox.receive("aldermoor-0301.csv", "date,reference,amount\n2025-03-01,INV-41,120.50\n")
    assert @invoice.paid
  end

  def test_json_pays_an_invoice
    @inbox.receive("kitewell-0301.json", '{"credits": [{"memo": "inv 41", "amount": "120.5"}]}')
    assert @invoice.paid
  end

  def test_a_damaged_file_is_set_aside
    @inbox.receive("kitewell-0302.json", "{")
    assert_equal ["kitewell-0302.json"], @inbox.set_aside
  end
end
